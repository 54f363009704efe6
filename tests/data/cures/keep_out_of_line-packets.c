#include "frames.h"

enum { PACKETS = 60000 };

struct snapshot {
    uint8_t bytes[500];
};

static struct packet {
    uint32_t is_snapshot;
    union {
        uint32_t buttons;
#ifdef CURED
        struct snapshot *snapshot;
#else
        struct snapshot snapshot[1];
#endif
    };
} packets[PACKETS];

static void set_up(void) {
    for (uint32_t i = 0; i < PACKETS; i++) {
        packets[i].is_snapshot = i % 200 == 0;
        packets[i].buttons = i;
#ifdef CURED
        if (packets[i].is_snapshot) {
            packets[i].snapshot = calloc(1, sizeof *packets[i].snapshot);
        }
#endif
    }
}

static uint64_t frame(void) {
    uint64_t sum = 0;
    for (struct packet *packet = packets; packet < packets + PACKETS; packet++) {
        sum += packet->is_snapshot ? packet->snapshot->bytes[300]++ : packet->buttons;
    }
    return sum;
}
