// A struct with all that a C++ header may hold.
#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace game {

template <class Number> struct Vector {
    Number x = 0, y = 0;
    Vector &operator+=(const Vector &other) {
        x += other.x;
        y += other.y;
        return *this;
    }
};

enum class Hull : uint8_t { light, heavy };

struct Tag {};

struct Body : Tag {
    Vector<float> position, velocity{1, 2};
    double mass = 5;
    char grade = 'a';
};

class Named {
    std::array<char, 21> name{"ship"};

  public:
    char initial() const {
        return name[0];
    }
};

struct alignas(64) Ship : Body, Named {
    static constexpr int most_shield = 90;
    int shield = 50;
    Hull hull : 2 = Hull::heavy;
    bool is_docked : 1 = false;
    const int serial = 7;
    Vector<double> home;
    std::array<float, 5> cargo{};
    int Ship::*chosen = &Ship::shield;
    int restrict = 3;
};

} // namespace game

#define CD_STRUCT game::Ship
#include <cacheduel/layout.h>

namespace {
std::vector<int> repairs = {1, 2, 3};
double total_mass;
} // namespace

template <class Item> static void repair(Item &ship) {
    ship.shield = std::min(ship.shield + repairs[ship.serial % 3], game::Ship::most_shield);
}

CD_FILL(ship, i) {
    ship->home.x = static_cast<double>(i);
    repair(*ship);
}

CD_EACH(fly, ship) {
    ship->position += ship->velocity;
    auto &[first, second, third, fourth, fifth] = ship->cargo;
    first = second + third + fourth + fifth + 1;
    repair(*ship);
}

CD_PAIRS(ram, a, b, 1) {
    auto weight = [](const auto *ship) { return ship->hull == game::Hull::heavy ? ship->mass : 1; };
    total_mass += weight(a) + b->home.x;
    b->shield -= a->restrict;
    b->is_docked = !b->is_docked;
}
