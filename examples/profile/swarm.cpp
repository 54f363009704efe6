// A small game with a slow struct. docs/your-program.md goes from here to swarm_arrays.cpp.
#include "enemy.hpp"

#include <chrono>
#include <cstdio>
#include <vector>

static void move(std::vector<Enemy> &enemies) {
    for (Enemy &enemy : enemies) {
        enemy.x += enemy.speed_x;
        enemy.y += enemy.speed_y;
    }
}

static int collide(const std::vector<Enemy> &enemies, float player_x, float player_y) {
    int hits = 0;
    for (const Enemy &enemy : enemies) {
        float dx = enemy.x - player_x;
        float dy = enemy.y - player_y;
        hits += dx * dx + dy * dy < enemy.radius * enemy.radius;
    }
    return hits;
}

int main() {
    std::vector<Enemy> enemies(enemy_count);
    for (unsigned i = 0; i < enemy_count; i++) {
        enemies[i] = spawn(i);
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
}
