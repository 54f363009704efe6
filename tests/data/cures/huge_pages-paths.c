#include "frames.h"

#include <sys/mman.h>

enum { NODES = 1 << 21 };

static struct node {
    const struct node *next;
    uint64_t costs[7];
} * nodes;

static void set_up(void) {
    nodes = mmap(NULL, NODES * sizeof *nodes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
                 -1, 0);
#ifdef CURED
    madvise(nodes, NODES * sizeof *nodes, MADV_HUGEPAGE);
#endif
    for (size_t i = 0; i < NODES; i++) {
        nodes[i] = (struct node){&nodes[(i * 1664525 + 1013904223) % NODES], {i}};
    }
}

static uint64_t frame(void) {
    static const struct node *at;
    uint64_t cost = 0;
    at = at ? at : nodes;
    for (size_t step = 0; step < 50000; step++, at = at->next) {
        for (size_t i = 0; i < 7; i++) {
            cost += at->costs[i];
        }
    }
    return cost;
}
