#include "profile/time_samples.h"

#include "base/storage.h"
#include "results/results.h"

#include <math.h>

enum { MOST_NAMES = 5 };

static struct untraced_part *part_named(struct time_samples *samples, const char *name,
                                        bool is_library, struct arena *arena) {
    name = text_or(arena_text(arena, name), "other code");
    FOR_EACH(part, samples->parts) {
        if (text_equal((*part)->name, name)) {
            return *part;
        }
    }
    return *LIST_APPEND(arena, samples->parts) = arena_copy(
               arena, &(struct untraced_part){name, is_library}, sizeof(struct untraced_part));
}

static struct untraced_part *library_at(struct time_samples *samples,
                                        const struct profiled_program *program, uint64_t address,
                                        struct arena *arena) {
    struct untraced_part *part = map_find(&samples->part_by_page, address / SMALL_PAGE);
    return part ? part
                : map_put(&samples->part_by_page, address / SMALL_PAGE,
                          part_named(samples, program_file_at(program, address).text, true, arena));
}

static struct sampled_place *sampled_place_for(struct sampled_code *code, uint64_t key,
                                               const struct code_place *place,
                                               struct arena *arena) {
    struct sampled_place *found = map_find(&code->by_key, key);
    if (!found) {
        found = map_put(&code->by_key, key, arena_allocate(arena, 1, sizeof *found));
        found->place = place;
        *LIST_APPEND(arena, code->places) = found;
    }
    return found;
}

static void count_sample(struct time_samples *samples, const struct profiled_program *program,
                         struct code_map *code, uint64_t sample) {
    uint64_t address = sample & SAMPLE_ADDRESS;
    const struct traced_module *module = module_at(code, address);
    const struct untraced_function *function =
        module ? untraced_function_at(module, address) : NULL;
    bool is_tracing = sample & SAMPLE_WHILE_TRACING, is_in_frame = sample & SAMPLE_IN_FRAME;
    bool is_tracers_own = module ? function && !function->name && !function->library
                                 : sample & SAMPLE_WHILE_RECORDING;
    if (is_tracers_own || (!is_tracing && !is_in_frame)) {
        return;
    }
    enum sample_time time = !is_tracing   ? IN_UNTRACED_FRAME
                            : is_in_frame ? IN_TRACED_FRAME
                                          : BEFORE_FRAMES;
    samples->totals[time]++;
    if (function) {
        part_named(samples, text_or(function->library, function->name), function->library,
                   code->arena)
            ->samples[time]++;
    } else if (!module) {
        library_at(samples, program, address, code->arena)->samples[time]++;
    } else if (time == IN_UNTRACED_FRAME) {
        const struct code_place *place = chain_of_code(code, address)->blamed;
        sampled_place_for(&samples->traced, (uintptr_t)place, place, code->arena)->samples++;
    }
}

void take_samples(struct time_samples *samples, const struct profiled_program *program,
                  struct code_map *code) {
    struct event_channel *channel = program->channel;
    for (size_t i = 0; i < SAMPLE_LIMIT && samples->taken != channel->sample_count; i++) {
        uint64_t sample = atomic_exchange(&channel->samples[samples->taken++ % SAMPLE_LIMIT], 0);
        if (sample) {
            count_sample(samples, program, code, sample);
        }
    }
}

void time_samples_free(struct time_samples *samples) {
    map_free(&samples->part_by_page);
    map_free(&samples->traced.by_key);
}

struct sampled_code gather_samples(const struct time_samples *samples, enum group_kind kind,
                                   struct arena *arena) {
    struct sampled_code gathered = {0};
    FOR_EACH(each, samples->traced.places) {
        struct sampled_place *sum =
            sampled_place_for(&gathered, key_of_place((*each)->place, kind), (*each)->place, arena);
        sum->samples += (*each)->samples;
        sum->share =
            round_figure((double)sum->samples / (double)samples->totals[IN_UNTRACED_FRAME]);
    }
    return gathered;
}

double share_of_c_library(const struct time_samples *samples) {
    size_t sum = 0;
    FOR_EACH(part, samples->parts) {
        if (text_matches((*part)->name, "libc.so* libc-2* msvcrt.dll ucrtbase.dll vcruntime*")) {
            sum += (*part)->samples[IN_UNTRACED_FRAME];
        }
    }
    return (double)sum / (double)samples->totals[IN_UNTRACED_FRAME];
}

static int largest_first(const void *left, const void *right) {
    const struct time_share *a = left, *b = right;
    return a->share != b->share ? (a->share < b->share) - (a->share > b->share)
                                : strcmp(a->name, b->name);
}

static void list_functions(struct untraced_code *untraced, const struct code_map *code,
                           struct arena *arena) {
    FOR_EACH(module, code->modules) {
        FOR_EACH(function, module->untraced) {
            untraced->function_count += function->name != NULL;
            if (function->name && untraced->functions.count < MOST_NAMES) {
                add_if_new(arena, &untraced->functions, arena_text(arena, function->name));
            }
        }
    }
}

struct untraced_code describe_untraced_code(const struct time_samples *samples,
                                            const struct code_map *code, bool has_frames,
                                            struct arena *arena) {
    enum sample_time time = samples->totals[IN_UNTRACED_FRAME] >= LEAST_SAMPLES ? IN_UNTRACED_FRAME
                            : has_frames                                        ? IN_TRACED_FRAME
                                                                                : BEFORE_FRAMES;
    size_t total = samples->totals[time], sum = 0;
    struct untraced_code untraced = {.samples = total, .was_tracing = time != IN_UNTRACED_FRAME};
    FOR_EACH(found, samples->parts) {
        const struct untraced_part *part = *found;
        sum += part->samples[time];
        if (part->samples[time] > 0 && part->is_library) {
            *LIST_APPEND(arena, untraced.libraries) = arena_text(arena, part->name);
        }
        if (part->samples[time] > 0 && total >= LEAST_SAMPLES) {
            *LIST_APPEND(arena, untraced.parts) =
                (struct time_share){arena_text(arena, part->name),
                                    round_figure((double)part->samples[time] / (double)total)};
        }
    }
    LIST_SORT(untraced.parts, largest_first);
    untraced.time_share = total >= LEAST_SAMPLES ? round_figure((double)sum / (double)total) : NAN;
    untraced.unmeasured =
        total >= LEAST_SAMPLES ? NULL : "the program ran too briefly for its time to be sampled";
    list_functions(&untraced, code, arena);
    return untraced;
}
