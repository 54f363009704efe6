/* Inside a child process: carries a traced variant's accesses to the model. */
#ifndef HARNESS_TRACER_H
#define HARNESS_TRACER_H

#include "model.h"
#include "module.h"
#include "player.h"

enum { UNSEEN_LIMIT = 4 };

/* All that is found out about one entry. It lives in shared pages. */
struct findings {
    struct profile profile;
    size_t warm_up_frames;
    uint64_t last_frame_visits, last_frame_writes; /* lines */
    bool touched_strays;                           /* memory that the harness did not hand out */
    const char *unseen[UNSEEN_LIMIT];
    size_t unseen_count;
};

/* From here on it learns of all that the harness allocates, so start it before the world is made.
 * `player` is the one that will be opened. There can be one tracer, and it is never freed. */
struct tracer *tracer_start(const struct module *module, struct tap *tap, struct player *player,
                            struct findings *findings);

/* For the player's setup. A real allocator touches the blocks that it handles, and so does this. */
const struct cd_allocator *tracer_allocator(const struct tracer *tracer);
const struct onlooker *tracer_onlooker(const struct tracer *tracer);

/* Plays a prepared frame and only counts its accesses. Past `most`, it skips the entry. */
uint64_t tracer_count_frame(struct tracer *tracer, uint64_t most);

void tracer_start_model(struct tracer *tracer, const struct geometry *geometry);
void tracer_place_input(struct tracer *tracer);
void tracer_place_heap(struct tracer *tracer, enum placing placing);
/* What came before was the warm-up. */
void tracer_start_counting(struct tracer *tracer);
/* Plays a prepared frame. The last one completes the findings. */
void tracer_simulate_frame(struct tracer *tracer, bool last);

#endif
