#include "frames.h"

enum { WIDTH = 1024, HEIGHT = 300 };
#ifdef CURED
enum { PITCH = WIDTH + 16 };
#else
enum { PITCH = WIDTH };
#endif

static uint32_t *canvas;

static void set_up(void) {
    canvas = calloc((size_t)PITCH * HEIGHT, sizeof *canvas);
}

__attribute__((noinline)) static void draw_bar(size_t x, size_t height) {
    for (size_t y = 0; y < height; y++) {
        canvas[y * PITCH + x] += (uint32_t)y;
    }
}

static uint64_t frame(void) {
    for (size_t x = 0; x < WIDTH; x++) {
        draw_bar(x, HEIGHT - mix(x) % 64);
    }
    return canvas[100 * PITCH + 5];
}
