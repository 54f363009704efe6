// A game with no marks, and functions of many kinds that it calls once in each frame. Frame N
// updates N * 1024 cells.
#include <cstdio>

#ifdef __clang__
#define KEPT __attribute__((noinline))
#else
#define KEPT __attribute__((noinline, noclone))
#endif

namespace {
struct Cell {
    long heat;
    char rest[56];
};
Cell cells[8 * 1024];
volatile double sink;
} // namespace

extern "C" KEPT void present(long a, long b, long c, long d, long e, long f, double x, double y) {
    sink = sink + double(a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f) * x + y;
}

namespace game {
struct Screen {
    KEPT void flip() const {
        sink = sink + 1;
    }
};

namespace {
// GCC makes a copy of it for the constant.
__attribute__((noinline)) void vsync(int rate) {
    sink = sink + rate;
}
} // namespace

template <typename T> KEPT T submit(T value) {
    sink = sink + value;
    return value;
}

KEPT void draw(int layer) {
    sink = sink + layer;
}

KEPT void draw(double depth) {
    sink = sink + depth;
}

KEPT void save() {
    sink = 0;
}

__attribute__((always_inline)) inline void tick() {
    sink = sink + 2;
}
} // namespace game

KEPT static void update(int frame) {
    for (int i = 0; i < frame * 1024; i++) {
        cells[i].heat += i;
    }
}

int main() {
    for (int frame = 0; frame <= 8; frame++) {
        update(frame);
        present(frame, 2, 3, 4, 5, 6, 0.5 * frame, 7.25);
        game::Screen().flip();
        game::vsync(60);
        game::submit(frame);
        game::draw(frame);
        game::draw(0.5);
        game::tick();
    }
    std::printf("%f %ld\n", double(sink), cells[9].heat);
}
