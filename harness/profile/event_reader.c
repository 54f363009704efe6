#include "profile/event_reader.h"

#include "base/os/clock.h"
#include "base/os/files.h"

enum {
    WORD_LIMIT = PATH_SIZE / 8 + 4,
    DEEPEST_ZONE = 32,
    TURNS_IN_A_ROUND = 64,
    LARGE_BLOCK = 4096
};
enum { FEW_EVENTS = RING_EVENTS / 8 };
#define SHORT_SLEEP 50e-6
#define LONG_SLEEP 2e-3
#define CHECKING_INTERVAL 5e-3
#define PATIENCE_SECONDS 2.0

struct ring_reader {
    struct simulated_thread thread;
    struct event_ring *ring;
    uint32_t head, tail;
    uint64_t time; /* its next event came no earlier */
    const char *outer_zones[DEEPEST_ZONE];
    size_t word_count;
    uint64_t words[WORD_LIMIT + 1];
};

struct reader {
    struct simulator *simulator;
    struct event_channel *channel;
    struct ring_reader *rings[RING_LIMIT];
    size_t ring_count;
    struct hash_map zones;
};

static bool has_events(const struct ring_reader *ring) {
    return ring->head - ring->tail - 1 < RING_EVENTS; /* a signal handler can move the head back */
}

static void look_for_events(struct reader *reader) {
    while (reader->ring_count < size_min(reader->channel->ring_count, RING_LIMIT)) {
        struct ring_reader *ring = must_allocate(1, sizeof *ring);
        ring->thread.number = reader->ring_count;
        ring->ring = &reader->channel->rings[reader->ring_count];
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

static const char *text_from(struct ring_reader *ring, size_t first_word) {
    ring->words[size_max(ring->word_count, first_word)] = 0;
    return (const char *)&ring->words[first_word];
}

static const char *zone_named(struct reader *reader, const char *name) {
    uint64_t key = digest_text(0, name);
    const char *zone = map_find(&reader->zones, key);
    if (zone || reader->zones.count == ZONE_LIMIT) {
        return zone ? zone : "(further zones)";
    }
    zone = text_or(arena_text(&reader->simulator->arena, name), "(unnamed)");
    return map_put(&reader->zones, key, (void *)zone);
}

static void take_message(struct reader *reader, struct ring_reader *ring, struct event event) {
    struct simulator *simulator = reader->simulator;
    struct memory_map *memory = &simulator->memory;
    const uint64_t *words = ring->words;
    enum event_kind kind = EVENT_KIND(event.tag);
    if (kind == EVENT_ALLOCATE && ring->word_count >= 2) {
        note_allocation(memory, event.value, words[0], words[1], words + 2, ring->word_count - 2);
    } else if (kind == EVENT_FREE) {
        note_free(memory, event.value, words[0]);
    } else if (kind == EVENT_WATCH) {
        note_watch(memory, &ring->thread.stack, event.value, words[0], words[1]);
    } else if (kind == EVENT_ZONE && event.value < DEEPEST_ZONE) {
        ring->outer_zones[event.value] = ring->thread.zone;
        ring->thread.zone = zone_named(reader, text_from(ring, 0));
    } else if (kind == EVENT_ZONE_END && event.value < DEEPEST_ZONE) {
        ring->thread.zone = ring->outer_zones[event.value];
    } else if (kind == EVENT_FRAME) {
        uint64_t frame = simulator->tallies.frame;
        simulator_end_frame(simulator, frame >= reader->channel->first_frame &&
                                           frame <= reader->channel->last_frame);
    } else if (kind == EVENT_THREAD) {
        ring->thread.zone = NULL;
        note_stack(memory, &ring->thread.stack, event.value, words[0]);
    } else if (kind == EVENT_MAIN) {
        ring->thread.stack.end_of_counted = event.value;
    } else if (kind == EVENT_MODULE && words[0] < words[1] && (words[1] - words[0]) >> 40 == 0) {
        simulator_add_module(simulator, text_from(ring, 2),
                             (struct traced_module){NULL, words[0], words[1], event.value});
    } else if (kind == EVENT_LIBRARY && *text_from(ring, 0)) {
        struct path library = {{0}};
        SAY(&library, "%s", text_from(ring, 0));
        add_if_new(&simulator->arena, &simulator->code.loaded_libraries,
                   arena_format(&simulator->arena, "%s", library.text));
    }
    ring->word_count = 0;
}

/* Other threads may have used a large block right up to then. */
static bool must_wait(struct reader *reader, struct ring_reader *ring, struct event event) {
    if (reader->ring_count == 1) {
        return false;
    }
    if (EVENT_KIND(event.tag) == EVENT_FREE) {
        const struct memory_block *block = block_at(&reader->simulator->memory.blocks, event.value);
        return block && block->bytes >= LARGE_BLOCK &&
               !others_have_reached(reader, ring, ring->words[0]);
    }
    return EVENT_KIND(event.tag) == EVENT_RESUME && !others_have_reached(reader, ring, event.value);
}

static void take_turn(struct reader *reader, struct ring_reader *ring) {
    while (has_events(ring)) {
        size_t at = ring->tail % RING_EVENTS;
        struct event event = ring->ring->events[at];
        enum event_kind kind = EVENT_KIND(event.tag);
        if (kind <= EVENT_STORE) {
            ring->tail += (uint32_t)simulate_accesses(
                reader->simulator, &ring->thread, &ring->ring->events[at],
                size_min(ring->head - ring->tail, RING_EVENTS - at));
            continue;
        }
        if (must_wait(reader, ring, event)) {
            return;
        }
        ring->tail++;
        if (kind == EVENT_TURN || kind == EVENT_RESUME) {
            ring->time = event.value;
            return;
        }
        if (kind == EVENT_WORD) {
            ring->words[ring->word_count] = event.value;
            ring->word_count += ring->word_count < WORD_LIMIT;
        } else {
            take_message(reader, ring, event);
        }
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

/* Returns how many events were waiting. */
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
    for (size_t turn = 0; turn < TURNS_IN_A_ROUND && all_have_more; turn++) {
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

static void free_rings_of_ended_threads(struct reader *reader) {
    for (size_t i = 1; i < reader->ring_count; i++) {
        const struct ring_reader *ring = reader->rings[i];
        if (reader->channel->threads[i] && thread_has_ended(reader->channel, i) &&
            ring->ring->head == ring->tail) {
            reader->channel->threads[i] = 0;
        }
    }
}

static void tell_once(bool *was_told, const char *words) {
    if (!*was_told) {
        fprintf(stderr, "cacheduel: %s\n", words);
    }
    *was_told = true;
}

void read_events(struct simulator *simulator, struct profiled_program *program) {
    bool told_of_overtime = false, told_how_to_force = false;
    struct reader reader = {simulator, program->channel};
    double last_check = 0, last_event = 0, last_traced = wall_seconds();
    for (size_t waiting = 1; waiting > 0 || !program->has_ended;) {
        double now = wall_seconds();
        if (now - last_check > CHECKING_INTERVAL) {
            last_check = now;
            program_look_for_end(program);
            free_rings_of_ended_threads(&reader);
        }
        last_traced = simulator->tallies.frame <= reader.channel->last_frame ? now : last_traced;
        if (now - last_traced > PATIENCE_SECONDS && !program->has_ended) {
            tell_once(&told_of_overtime, "the chosen frames are traced. The profile follows when "
                                         "the program ends, and you can end it with Ctrl-C.");
        }
        if (seconds_since_asked_to_stop() > PATIENCE_SECONDS && !program->has_ended) {
            tell_once(&told_how_to_force, "the program is still running. Press Ctrl-C again to end "
                                          "it, and keep the frames that it has finished.");
        }
        waiting = play_round(&reader);
        last_event = waiting > 0 ? now : last_event;
        /* Right behind a thread, this would fight with it over the lines of its ring. */
        if (waiting < FEW_EVENTS && !program->has_ended && !has_any_events(&reader)) {
            sleep_seconds(now - last_event < LONG_SLEEP ? SHORT_SLEEP : LONG_SLEEP / 4);
        }
    }
    for (size_t i = 0; i < reader.ring_count; i++) {
        free(reader.rings[i]);
    }
    map_free(&reader.zones);
}
