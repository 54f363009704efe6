#include "profile/event_reader.h"

#include "base/os/clock.h"
#include "profile/waiting.h"

enum {
    DEEPEST_ZONE = 32,
    TURNS_IN_A_ROUND = 64,
    WORDS_IN_A_ROUND = RING_WORDS / 8,
    LARGE_BLOCK = 4096
};
enum { FEW_WORDS = RING_WORDS / 8 };
#define SHORT_SLEEP 50e-6
#define LONG_SLEEP 2e-3
#define CHECKING_INTERVAL 5e-3
#define SAMPLING_SECONDS 1.0 /* after the chosen frames */

struct ring_reader {
    struct simulated_thread thread;
    struct event_ring *ring;
    uint32_t head, tail;
    uint64_t time;                   /* its next event came no earlier */
    struct zone outer[DEEPEST_ZONE]; /* around each open zone */
};

struct reader {
    struct attribution *attribution;
    struct event_channel *channel;
    struct ring_reader *rings[RING_LIMIT];
    size_t ring_count;
    struct hash_map zones;
};

static bool has_events(const struct ring_reader *ring) {
    return ring->head - ring->tail - 1 < 2 * RING_WORDS;
}

static void look_for_events(struct reader *reader) {
    while (reader->ring_count < size_min(reader->channel->ring_count, RING_LIMIT)) {
        struct ring_reader *ring = must_allocate(1, sizeof *ring);
        ring->thread.number = reader->ring_count;
        ring->ring = &reader->channel->rings[reader->ring_count];
        ring->tail = ring->ring->tail;
        reader->rings[reader->ring_count++] = ring;
    }
    for (size_t i = 0; i < reader->ring_count; i++) {
        reader->rings[i]->head = reader->rings[i]->ring->head;
    }
}

static bool others_have_reached(struct reader *reader, struct ring_reader *ring, uint64_t time) {
    ring->time = time;
    for (size_t i = 0; i < reader->ring_count; i++) {
        struct ring_reader *other = reader->rings[i];
        if (other->time < time && !has_events(other)) {
            other->head = other->ring->head;
        }
        if (other->time < time && has_events(other)) {
            return false;
        }
    }
    return true;
}

/* Of a message whose last word is `last`. The program may have written anything. */
static const char *text_in(const void *start, uint64_t *last) {
    *last &= UINT64_MAX >> 8;
    return start;
}

static void enter_zone(struct reader *reader, struct simulated_thread *thread, const char *name) {
    static const struct zone further = {"(further zones)", ZONE_LIMIT + 1};
    struct arena *arena = &reader->attribution->arena;
    uint64_t key = digest_text(0, name);
    const struct zone *zone = map_find(&reader->zones, key);
    if (!zone && reader->zones.count < ZONE_LIMIT) {
        struct zone added = {text_or(arena_text(arena, name), "(unnamed)"),
                             (uint32_t)reader->zones.count + 1};
        zone = map_put(&reader->zones, key, arena_copy(arena, &added, sizeof added));
    }
    thread->zone = zone ? *zone : further;
}

static void add_announced_module(struct reader *reader, uint64_t *words, size_t count) {
    const struct module_message *module = (const struct module_message *)words;
    if (count * sizeof *words > sizeof *module && module->start < module->end &&
        (module->end - module->start) >> 40 == 0) {
        attribution_add_module(reader->attribution, text_in(module->path, &words[count - 1]),
                               (struct traced_module){NULL, module->start, module->end,
                                                      module->bias, module->code_bias});
        for (size_t i = 0; i < KNOWN_SITES; i++) {
            reader->channel->sites[i] = 0;
        }
    }
}

static void take_message(struct reader *reader, struct ring_reader *ring, enum message_kind kind,
                         uint64_t *words, size_t count) {
    struct attribution *attribution = reader->attribution;
    struct memory_map *memory = &attribution->memory;
    if (kind == MESSAGE_ALLOCATE && count >= 3) {
        uint64_t site = note_allocation(memory, (const struct allocation *)words, count - 3);
        if (site && *known_site(reader->channel, site) != site) {
            *known_site(reader->channel, site) = site;
        }
    } else if (kind == MESSAGE_FREE && count == 3) {
        note_free(memory, words[0], words[1], words[2]);
    } else if (kind == MESSAGE_WATCH && count == 3) {
        note_watch(memory, words[0], words[1], words[2]);
    } else if (kind == MESSAGE_ZONE && count >= 2 && words[0] < DEEPEST_ZONE) {
        ring->outer[words[0]] = ring->thread.zone;
        enter_zone(reader, &ring->thread, text_in(&words[1], &words[count - 1]));
    } else if (kind == MESSAGE_ZONE_END && count == 1 && words[0] < DEEPEST_ZONE) {
        ring->thread.zone = ring->outer[words[0]];
    } else if (kind == MESSAGE_FRAME) {
        uint64_t frame = attribution->tallies.frame;
        attribution_end_frame(attribution, frame >= reader->channel->first_frame &&
                                               frame <= reader->channel->last_frame);
    } else if (kind == MESSAGE_THREAD && count == 2) {
        ring->thread.zone = (struct zone){NULL};
        attribution->tallies.team++;
        note_stack(memory, words[0], words[1]);
    } else if (kind == MESSAGE_LEAVE_OUT && count == 2) {
        memory->left_out_start = words[0];
        memory->left_out_bytes = words[1] - words[0];
    } else if (kind == MESSAGE_MODULE) {
        add_announced_module(reader, words, count);
    }
}

/* Other threads may have used a large block right up to then. */
static bool must_wait(struct reader *reader, struct ring_reader *ring, const uint64_t *message) {
    if (reader->ring_count == 1) {
        return false;
    }
    if (MESSAGE_KIND(*message) == MESSAGE_FREE) {
        const struct memory_block *block =
            block_starting_at(&reader->attribution->memory.blocks, message[1]);
        return block && block->bytes >= LARGE_BLOCK &&
               !others_have_reached(reader, ring, message[2]);
    }
    return MESSAGE_KIND(*message) == MESSAGE_RESUME &&
           !others_have_reached(reader, ring, message[1]);
}

static void take_turn(struct reader *reader, struct ring_reader *ring) {
    for (uint32_t start = ring->tail; has_events(ring) && ring->tail - start < WORDS_IN_A_ROUND;) {
        size_t at = ring->tail % RING_WORDS,
               count = size_min(ring->head - ring->tail, RING_WORDS - at);
        uint64_t *words = &ring->ring->words[at];
        if (!(*words & MESSAGE_BIT)) {
            ring->tail += (uint32_t)size_max(
                play_records(reader->attribution, &ring->thread, words, count), RECORD_WORDS);
            continue;
        }
        __builtin_prefetch(words + WORDS_AHEAD);
        enum message_kind kind = MESSAGE_KIND(*words);
        size_t length = size_min(MESSAGE_COUNT(*words), count - 1);
        if (length >= 2 && must_wait(reader, ring, words)) {
            return;
        }
        ring->tail += (uint32_t)(kind == MESSAGE_WRAP ? count : message_words(length));
        if (kind <= MESSAGE_RESUME && length == 2) {
            ring->time = words[1];
            return;
        }
        take_message(reader, ring, kind, words + 1, length);
    }
}

/* Such a thread has work to do, and lacks only a CPU. To go on without it would hide its fights. */
static bool is_about_to_run(const struct ring_reader *ring) {
    return !has_events(ring) && ring->ring->state == RING_RELEASED;
}

static void wait_for_released_threads(struct reader *reader) {
    for (size_t i = 0, waits = 0; reader->ring_count > 1 && i < reader->ring_count; i++) {
        while (is_about_to_run(reader->rings[i]) && (double)waits++ < LONG_SLEEP / SHORT_SLEEP) {
            sleep_seconds(SHORT_SLEEP);
            look_for_events(reader);
        }
    }
}

/* Returns how many words were waiting. */
static size_t play_round(struct reader *reader) {
    look_for_events(reader);
    wait_for_released_threads(reader);
    struct ring_reader *busy[RING_LIMIT];
    size_t count = 0, waiting = 0;
    for (size_t i = 0; i < reader->ring_count; i++) {
        busy[count] = reader->rings[i];
        waiting += has_events(busy[count]) ? busy[count]->head - busy[count]->tail : 0;
        count += has_events(busy[count]);
    }
    bool all_have_more = count > 0;
    for (size_t turn = 0; turn < (reader->ring_count > 1 ? TURNS_IN_A_ROUND : 1) && all_have_more;
         turn++) {
        for (size_t i = 0; i < count; i++) {
            take_turn(reader, busy[i]);
            all_have_more &= has_events(busy[i]);
        }
    }
    for (size_t i = 0; i < reader->ring_count; i++) {
        const struct ring_reader *ring = reader->rings[i];
        if (ring->ring->tail != ring->tail || ring->ring->state == RING_HELD) {
            ring_release(ring->ring, ring->tail);
        }
    }
    return waiting;
}

static bool has_any_events(const struct reader *reader) {
    bool found = false;
    for (size_t i = 0; i < reader->ring_count; i++) {
        found |= has_events(reader->rings[i]);
    }
    return found;
}

/* Its thread then gives up its CPU. Another may be waiting for that, and would otherwise seem to
 * have run only after the first. */
static void let_a_ring_fill(struct reader *reader) {
    look_for_events(reader);
    for (size_t waits = 0; reader->ring_count > 1 && has_any_events(reader) &&
                           (double)waits < LONG_SLEEP / SHORT_SLEEP;
         waits++) {
        for (size_t i = 0; i < reader->ring_count; i++) {
            if (reader->rings[i]->ring->state == RING_HELD) {
                return;
            }
        }
        sleep_seconds(SHORT_SLEEP);
    }
}

void read_events(struct attribution *attribution, struct profiled_program *program,
                 uint32_t process, struct time_samples *samples,
                 struct frame_function *frame_function) {
    program_open_channel(program, process);
    samples->taken = 0;
    struct reader reader = {attribution, program->channel};
    double last_check = 0, last_event = 0, last_traced = wall_seconds();
    bool is_over = false;
    for (size_t waiting = 1; (waiting > 0 || !is_over) && !*frame_function->fault.text;) {
        double now = wall_seconds();
        if (now - last_check > CHECKING_INTERVAL) {
            last_check = now;
            attend_to_program(program);
            serve_frame_function(frame_function, program->roster);
            take_samples(samples, program, &attribution->code);
            is_over = program->has_ended || followed_process(program->roster) != process;
        }
        if (attribution->tallies.frame <= program->roster->frames.last) {
            last_traced = now;
        } else if (now - last_traced > SAMPLING_SECONDS) {
            break;
        }
        waiting = play_round(&reader);
        last_event = waiting > 0 ? now : last_event;
        /* Right behind a thread, this would fight with it over the lines of its ring. */
        if (waiting < FEW_WORDS && !is_over && !has_any_events(&reader)) {
            sleep_seconds(now - last_event < LONG_SLEEP ? SHORT_SLEEP : LONG_SLEEP / 4);
            let_a_ring_fill(&reader);
        }
    }
    for (size_t i = 0; i < reader.ring_count; i++) {
        free(reader.rings[i]);
    }
    map_free(&reader.zones);
}
