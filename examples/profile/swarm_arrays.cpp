// swarm.cpp with an array for each field. `cacheduel layout --emit` writes enemy_arrays.h.
#include "enemy.hpp"
#include "enemy_arrays.h"

#include <chrono>
#include <cstdio>

static void move(enemy_arrays &enemies) {
    for (size_t i = 0; i < enemies.count; i++) {
        enemies.x[i] += enemies.speed_x[i];
        enemies.y[i] += enemies.speed_y[i];
    }
}

static int collide(const enemy_arrays &enemies, float player_x, float player_y) {
    int hits = 0;
    for (size_t i = 0; i < enemies.count; i++) {
        float dx = enemies.x[i] - player_x;
        float dy = enemies.y[i] - player_y;
        hits += dx * dx + dy * dy < enemies.radius[i] * enemies.radius[i];
    }
    return hits;
}

int main() {
    enemy_arrays enemies;
    if (!enemy_arrays_create(&enemies, enemy_count)) {
        return 1;
    }
    for (unsigned i = 0; i < enemy_count; i++) {
        Enemy enemy = spawn(i);
        enemy_arrays_store(&enemies, i, &enemy);
    }

    int hits = 0;
    auto start = std::chrono::steady_clock::now();
    for (int frame = 0; frame < frame_count; frame++) {
        move(enemies);
        hits += collide(enemies, 100, 100);
        CD_FRAME();
    }
    std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    std::printf("%d hits, %.0f µs for each frame\n", hits, time.count() / frame_count);
    enemy_arrays_destroy(&enemies);
}
