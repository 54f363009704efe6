// A small game with a slow struct: the first half of the walk-through in docs/your-program.md.
#include <cacheduel/profile.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <vector>

struct Enemy {
    unsigned id = 0;
    std::array<char, 40> name{};
    float x = 0, y = 0;
    std::array<float, 16> transform{};
    float speed_x = 0, speed_y = 0;
    std::array<int, 20> inventory{};
    float radius = 1;
    int health = 100;
    std::array<int, 11> dialogue{};
};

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
    std::vector<Enemy> enemies(50000);
    for (unsigned i = 0; i < enemies.size(); i++) {
        enemies[i].id = i;
        enemies[i].x = static_cast<float>(i % 223);
        enemies[i].y = static_cast<float>(i % 227);
        enemies[i].speed_x = i % 2 ? 0.25f : -0.25f;
    }

    constexpr int frames = 200;
    int hits = 0;
    auto start = std::chrono::steady_clock::now();
    for (int frame = 0; frame < frames; frame++) {
        move(enemies);
        hits += collide(enemies, 100, 100);
        CD_FRAME();
    }
    std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    std::printf("%d hits, %.0f µs for each frame\n", hits, time.count() / frames);
}
