// What swarm.cpp and swarm_arrays.cpp share.
#pragma once

#include <array>

#ifdef CD_PROFILING // `cacheduel c++` defines this, and finds the header
#include <cacheduel/profile.h>
#else
#define CD_FRAME()
#endif

constexpr unsigned enemy_count = 50000;
constexpr int frame_count = 200;

struct Enemy {
    unsigned id = 0;
    std::array<char, 28> name{};
    float x = 0, y = 0;
    std::array<float, 16> transform{};
    float speed_x = 0, speed_y = 0;
    std::array<int, 20> inventory{};
    float radius = 1;
    int health = 100;
    std::array<int, 14> dialogue{};
};

inline Enemy spawn(unsigned id) {
    Enemy enemy;
    enemy.id = id;
    enemy.x = static_cast<float>(id % 223);
    enemy.y = static_cast<float>(id % 227);
    enemy.speed_x = id % 2 ? 0.25f : -0.25f;
    return enemy;
}
