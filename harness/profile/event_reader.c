#include "profile/event_reader.h"

#include "base/os/clock.h"
#include "profile/waiting.h"

#include <math.h>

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
    uint64_t time; /* its next event came no earlier */

    /* The zones that are open on the thread's own stack, which is all that is known of them while
     * tracing is off. */
    uint64_t stack_top, stack_bytes;
    size_t zone_count;
    struct open_zone {
        uint64_t stack;
        uint16_t zone;
    } zones[DEEPEST_ZONE];
};

struct reader {
    struct attribution *attribution;
    struct event_channel *channel;
    struct frame_log *frames;
    struct ring_reader *rings[RING_LIMIT];
    size_t ring_count;
    bool is_between_windows;
    struct hash_map zones; /* their numbers, by their tokens */
};

static bool has_events(const struct ring_reader *ring) {
    return ring->head - ring->tail - 1 < 2 * RING_WORDS;
}

static void look_for_events(struct reader *reader) {
    while (reader->ring_count < size_min(reader->channel->ring_count, RING_LIMIT)) {
        struct ring_reader *ring = must_allocate(1, sizeof *ring);
        ring->thread = (struct simulated_thread){reader->ring_count,
                                                 new_call_cursor(&reader->attribution->calls)};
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

/* --- Zones and frames. */

static bool is_own_stack(const struct ring_reader *ring, uint64_t stack) {
    return ring->stack_top - stack <= ring->stack_bytes;
}

/* Those below the stack pointer have been left by longjmp. */
static void drop_zones_below(struct ring_reader *ring, uint64_t stack) {
    while (is_own_stack(ring, stack) && ring->zone_count > 0 &&
           ring->zones[ring->zone_count - 1].stack < stack) {
        ring->zone_count--;
    }
}

static void begin_zone(struct reader *reader, struct ring_reader *ring, uint64_t stack,
                       uint64_t return_address, const char *name) {
    struct call_tree *calls = &reader->attribution->calls;
    uint16_t zone = zone_named(calls, name, return_address - 1);
    if (!map_find(&reader->zones, zone_token(name))) {
        map_put(&reader->zones, zone_token(name),
                arena_copy(&reader->attribution->arena, &zone, sizeof zone));
    }
    drop_zones_below(ring, stack);
    for (size_t i = ring->zone_count; i-- > 0 && ring->zones[i].stack == stack;) {
        ring->zone_count = ring->zones[i].zone == zone ? i : ring->zone_count;
    }
    if (is_own_stack(ring, stack) && ring->zone_count < DEEPEST_ZONE) {
        ring->zones[ring->zone_count++] = (struct open_zone){stack, zone};
    }
    if (!reader->is_between_windows) {
        enter_zone(calls, &ring->thread.calls, zone, stack);
    }
}

static void end_zone(struct reader *reader, struct ring_reader *ring, uint64_t stack,
                     uint64_t token) {
    const uint16_t *zone = map_find(&reader->zones, token);
    for (size_t i = ring->zone_count; zone && is_own_stack(ring, stack) && i-- > 0;) {
        if (ring->zones[i].zone == *zone) {
            ring->zone_count = i;
            break;
        }
    }
    if (zone) {
        leave_zone(&reader->attribution->calls, &ring->thread.calls, *zone, stack);
    }
}

static void resume_tracing(struct reader *reader) {
    struct call_tree *calls = &reader->attribution->calls;
    for (size_t i = 0; i < reader->ring_count; i++) {
        struct ring_reader *ring = reader->rings[i];
        ring->thread.calls = new_call_cursor(calls);
        for (size_t depth = 0; depth < ring->zone_count; depth++) {
            enter_zone(calls, &ring->thread.calls, ring->zones[depth].zone, 0);
        }
    }
    attribution_resume(reader->attribution);
}

static void end_frame(struct reader *reader, struct ring_reader *ring,
                      const struct frame_message *ending) {
    uint64_t number = reader->attribution->tallies.frame, sums[COUNT_KINDS];
    bool is_counted = ending->state == FRAME_IS_COUNTED;
    attribution_end_frame(reader->attribution, is_counted, sums);
    log_frame(reader->frames,
              (struct frame_ending){number, ending->nanoseconds, ending->cpu_nanoseconds,
                                    ending->state != FRAME_NOT_TRACED, is_counted ? sums : NULL});
    drop_zones_below(ring, ending->stack);
    reader->is_between_windows = ending->next_state == FRAME_NOT_TRACED;
    if (ending->state == FRAME_NOT_TRACED && !reader->is_between_windows) {
        resume_tracing(reader);
    }
}

/* --- Messages. */

static void add_announced_module(struct reader *reader, uint64_t *words, size_t count) {
    const struct module_message *module = (const struct module_message *)words;
    if (count * sizeof *words > sizeof *module && module->start < module->end &&
        (module->end - module->start) >> 40 == 0) {
        attribution_add_module(reader->attribution, text_in(module->path, &words[count - 1]),
                               (struct traced_module){NULL, module->start, module->end,
                                                      module->bias, module->code_bias});
        for (size_t i = 0; i < KNOWN_ORIGINS; i++) {
            reader->channel->origins[i] = 0;
        }
    }
}

/* Tells the program its number, so that it need not send those calls again. */
static struct origin *learn_origin(struct reader *reader, const uint64_t *calls, size_t count) {
    size_t needed = 0;
    struct origin *origin = origin_of_calls(&reader->attribution->memory, calls, count, &needed);
    needed = needed == 0 && count == STACK_DEPTH ? count : needed;
    uint64_t key = 0;
    for (size_t i = 0; i < needed; i++) {
        key = key_with_call(key, calls[i]);
    }
    if (needed > 0) {
        make_origin_known(reader->channel, key, origin->number);
    }
    return origin;
}

static void take_block(struct reader *reader, uint64_t header, const struct block_message *block,
                       size_t count) {
    struct memory_map *memory = &reader->attribution->memory;
    bool is_whole = count >= BLOCK_MESSAGE_WORDS;
    uint64_t time = is_whole ? block->time : 0, bytes = is_whole ? block->bytes : block->few_bytes;
    size_t index = MESSAGE_ORIGIN(header) - 1;
    if (MESSAGE_KIND(header) == MESSAGE_FREE) {
        note_free(memory, block->start, time, bytes);
    } else if (index < memory->numbered_origins.count) {
        note_allocation(memory, block->start, time, bytes, memory->numbered_origins.items[index]);
    } else if (is_whole) {
        note_allocation(memory, block->start, time, bytes,
                        learn_origin(reader, block->calls, count - BLOCK_MESSAGE_WORDS));
    }
}

static void take_message(struct reader *reader, struct ring_reader *ring, enum message_kind kind,
                         uint64_t *words, size_t count) {
    struct attribution *attribution = reader->attribution;
    struct memory_map *memory = &attribution->memory;
    make_room_for_labels(attribution);
    if ((kind == MESSAGE_ALLOCATE || kind == MESSAGE_FREE) && count > 0) {
        take_block(reader, words[-1], (const struct block_message *)words, count);
    } else if (kind == MESSAGE_HUGE_PAGES && count == 2) {
        use_huge_pages(&attribution->model, words[0], words[1]);
    } else if (kind == MESSAGE_WATCH && count == 3) {
        note_watch(memory, words[0], words[1], words[2]);
    } else if (kind == MESSAGE_ZONE && count >= 3) {
        begin_zone(reader, ring, words[0], words[1], text_in(&words[2], &words[count - 1]));
    } else if (kind == MESSAGE_ZONE_END && count == 2) {
        end_zone(reader, ring, words[0], words[1]);
    } else if (kind == MESSAGE_FRAME && count * sizeof *words == sizeof(struct frame_message)) {
        end_frame(reader, ring, (const struct frame_message *)words);
    } else if (kind == MESSAGE_THREAD && count == 2) {
        ring->thread.calls = new_call_cursor(&attribution->calls);
        ring->stack_top = words[0];
        ring->stack_bytes = words[1];
        ring->zone_count = 0;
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
        const struct block_message *freed = (const struct block_message *)(message + 1);
        const struct memory_block *block =
            block_starting_at(&reader->attribution->memory.blocks, freed->start);
        return block && block->bytes >= LARGE_BLOCK &&
               !others_have_reached(reader, ring, freed->time);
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
                 uint32_t process, struct time_samples *samples, struct frame_log *frames,
                 struct frame_function *frame_function) {
    program_open_channel(program, process);
    samples->taken = 0;
    struct reader reader = {attribution, program->channel, frames};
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
            sleep_seconds(fmin(SHORT_SLEEP + (now - last_event) / 8, LONG_SLEEP));
            let_a_ring_fill(&reader);
        }
    }
    for (size_t i = 0; i < reader.ring_count; i++) {
        free(reader.rings[i]);
    }
    map_free(&reader.zones);
}
