/* The ids of `manager`, and the operations of each frame: generated, or from a recording. */
#ifndef HARNESS_PATTERNS_MANAGER_SCRIPT_H
#define HARNESS_PATTERNS_MANAGER_SCRIPT_H

#include "base/random.h"
#include "manager/manager.h"
#include "patterns/trace/recording.h"
#include "patterns/workload.h"

/* --- The ids and objects that the workload of `manager` draws from. */

enum id_style { IDS_SEQUENTIAL, IDS_RANDOM, IDS_STRIDED, IDS_NAMES };

struct name {
    char text[24];
};

/* A fixed set of ids. A member is an index into it. */
struct id_set {
    uint64_t *ids;      /* ascending, if id_set_make made them */
    struct name *names; /* NULL unless the ids are hashed names */
    size_t count;
    bool extremes;
};

/* With `extremes`, the first id is 0 and the last 2^64 - 1, there are no names, and ages wrap. */
struct id_set id_set_make(enum id_style style, size_t count, uint64_t seed, bool extremes);
void id_set_free(struct id_set *set);

/* FNV-1a, the usual way in games from a name to an id. */
static inline uint64_t id_of_name(const struct name *name) {
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (const char *c = name->text; *c; c++) {
        hash = (hash ^ (unsigned char)*c) * UINT64_C(0x100000001b3);
    }
    return hash;
}

/* Fixed for a member, so that the input can be made without looking anything up. */
static inline uint64_t tag_of_member(uint32_t member) {
    return scramble((uint64_t)member + 1); /* only 0 gives 0, which is CD_NOT_FOUND */
}

/* The other fields are new each time, so that a stale object cannot pass for a fresh one. */
struct cd_object make_object(const struct id_set *set, uint32_t member, struct random *random);

/* --- The operations of each frame of `manager`, in terms of members of the id set. */

enum manager_scenario {
    MIXED,
    ITERATE,
    FIND,
    FIND_DEPENDENT,
    FIND_SINGLE,
    INSERT,
    ERASE,
    CHURN,
    HANDLES,
    EDGE_CASES,
    HANDLE_EDGE_CASES,
};

/* Frames in which `mixed` and `handles` replace a quarter of the objects. */
enum { REPLACEMENT_CYCLE = 8 };

/* A frame iterates, finds, erases and inserts, in that order. */
struct frame_shape {
    uint32_t finds, erases, inserts;
    bool iterates;
    bool dependent;
    bool singly; /* a call for each lookup */
    /* The state is thrown away after this frame, so one lookup at its end makes a variant do the
     * work that it has put off. */
    bool finds_last;
};

struct script {
    enum manager_scenario scenario;
    size_t n;
    double miss;
    bool counts_up; /* new ids come in ascending order, as from a counter */
    struct random random;
    size_t frame;
    size_t member_count;
    uint32_t *order; /* all members; in the timed scenarios, the n that are held come first */
    bool *held;      /* by member */
    size_t replaced; /* in this cycle: the first so many of `order` are too new to be picked */

    /* The latest frame. */
    struct frame_shape shape;
    uint32_t *finds, *erases, *inserts;
    bool *found; /* for each find of a dependent frame */
};

size_t script_member_count(size_t n);
/* No frame has more of any operation. */
struct frame_shape script_largest_frame(enum manager_scenario scenario, size_t n);

/* Takes the fields up to `random`, and the first `n` of `order` as held. */
void script_start(struct script *script, const uint32_t *order);
void script_next_frame(struct script *script);
/* The first so many frames only replace objects. */
size_t script_settling_frames(enum manager_scenario scenario);
void script_free(struct script *script);

/* In handle edge cases, this member is never inserted and always looked up. It can therefore stand
 * for the handle of an object that was erased long ago. */
static inline uint32_t script_stale_member(const struct script *script) {
    return script->order[script->member_count - 1];
}

/* How many frames may be written before any is played. A handle exists only once the frame that
 * inserts its object has been played, and some frames start from a state made for them. */
size_t script_lookahead(const struct script *script);

/* --- A recording as the frames of `manager`. Each erases the ids that have vanished, inserts those
 * that appear, iterates, and then looks up all that are there and all that it has just erased. */

struct register_marks {
    size_t erases, inserts, finds;
};

struct register_book {
    struct id_set set; /* a member is a unit, and so the ids are in the units' order */
    uint64_t *erases, *finds;
    uint32_t *found_units; /* for each of the finds */
    struct cd_object *inserts;
    struct register_marks *starts; /* for each frame, and the end */
};

struct register_book register_book_make(const struct recording *recording, uint64_t seed);
void register_book_free(struct register_book *book);

static inline size_t lookups_in(const struct register_book *book, size_t frame) {
    return book->starts[frame + 1].finds - book->starts[frame].finds;
}

/* False if out of memory. */
bool play_from_book(const struct register_book *book, size_t frame,
                    const struct workload_context *context,
                    const struct cd_manager_operations *variant, void *state, uint64_t *tags);

/* A row for each of the frame's lookups, by unit. */
void print_lookups(const struct register_book *book, const struct recording *recording,
                   size_t frame, const uint64_t *tags, FILE *stream);

#endif
