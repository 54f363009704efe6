#include "frames.h"

#include <array>
#include <new>

namespace {

constexpr size_t count = 100000;

struct Details {
    std::array<char, 32> name, owner;
};

struct Tower {
#ifndef CURED
    Details built{}, upgraded{}, sold{};
#endif
    uint32_t charge = 0, rate = 3;
};

char *arena;

__attribute__((noinline)) uint64_t charge(Tower *towers) {
    uint64_t shots = 0;
    for (size_t i = 0; i < count; i++) {
        towers[i].charge += towers[i].rate;
        shots += static_cast<uint64_t>(towers[i].charge % 4 == 0);
    }
    return shots;
}

} // namespace

static void set_up() {
    arena = static_cast<char *>(std::malloc(32 << 20));
    for (size_t i = 0; i < count; i++) {
        new (arena + 4096 + i * sizeof(Tower)) Tower;
    }
}

static uint64_t frame() {
    return charge(reinterpret_cast<Tower *>(arena + 4096));
}
