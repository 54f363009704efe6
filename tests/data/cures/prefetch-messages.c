#include "frames.h"

enum { MESSAGES = 1 << 20, IN_A_FRAME = 1 << 15, AHEAD = 8 };

static struct message { uint8_t length, text[63]; } * queue[MESSAGES + AHEAD];

static void set_up(void) {
    struct message *all = aligned_alloc(64, MESSAGES * sizeof *all);
    for (size_t i = 0; i < MESSAGES; i++) {
        all[i] = (struct message){(uint8_t)(40 + mix(i) % 20), {(uint8_t)i}};
        queue[i] = &all[shuffled(i, MESSAGES)];
    }
}

static uint64_t frame(void) {
    static size_t first;
    uint64_t check = 0;
    for (size_t i = first; i < first + IN_A_FRAME; i++) {
#ifdef CURED
        __builtin_prefetch(queue[i + AHEAD]);
#endif
        const struct message *message = queue[i];
        for (size_t k = 0; k < message->length; k++) {
            check = check * 3 + message->text[k];
        }
    }
    first = (first + IN_A_FRAME) % MESSAGES;
    return check;
}
