#include "layout/usage_trace.h"

#include "base/debug/source_lines.h"
#include "base/os/child.h"
#include "base/random.h"
#include "cache/local_trace.h"
#include "layout/answer_code.h"
#include "layout/visit_tally.h"

#include <math.h>
#include <string.h>

enum { LEAST_ITEMS = 256, MOST_BYTES = 256 << 20 };
enum { SAMPLED_ITEMS = 2048, MOST_FRAMES = 32, LEAST_VISITS_IN_A_FRAME = 32 };
/* A duel of few items plays thousands of frames, so some items are followed for as long. */
enum { LONG_RUN_ITEMS = 48, LONG_RUN_FRAMES = 10000, VISITS_TO_COMPARE = 500 };
enum { ACCESSES_FOR_EACH_RUN = 10000000, SECONDS_FOR_A_STEP = 20 };
#define SCATTERED_SHARE 0.3 /* of a system's visits */

struct traced_span {
    size_t leaf;
    struct span span;
};

struct traced_system {
    struct word name;
    enum system_kind kind;
    size_t picks;
};

struct tracing_request {
    struct path library, source;
    struct traced_items items; /* with gaps, the probe gives the offsets */
    char paths[LEAF_LIMIT][256];
    struct traced_system systems[SYSTEM_LIMIT];
    size_t system_count, span_count;
    struct traced_span spans[];
};

struct tracing_reply {
    struct usage usage;
    struct word running; /* the system, or CD_FILL */
    struct failure refusal;
    struct sentence needs_whole;
    size_t cast_bytes;
};

struct sample {
    size_t items[SAMPLED_ITEMS], count;
};

struct tracing {
    const struct tracing_request *request;
    struct tracing_reply *reply;
    struct module module;
    struct probe_functions functions;
    struct visit_tally *tally;
    struct sample for_shares, for_long_run;
    double calls[SYSTEM_LIMIT];
    struct random random;
};

/* --- What keeps the fields from lying in several arrays. */

#define REFUSE(tracing, ...)                                                                       \
    (describe_failure(&(tracing)->reply->refusal, __VA_ARGS__), child_finish())
#define NEED_WHOLE(tracing, ...) (SAY(&(tracing)->reply->needs_whole, __VA_ARGS__), child_finish())

/* FILE:LINE */
static struct word place_of_site(const struct tracing *tracing, uint64_t site) {
    struct debug_file *lines = debug_file_open(tracing->module.path, &(struct failure){{0}});
    struct source_place place = {tracing->request->source.text};
    if (lines) {
        source_lines_find(
            lines, site - (uintptr_t)tracing->module.image + tracing->module.start_in_file, &place);
    }
    return format_word("%.50s:%d", path_basename(place.file), place.line);
}

static void finish_call(struct tracing *tracing) {
    const struct visit_tally *tally = tracing->tally;
    end_call(tracing->tally);
    if (tally->stray == STRAY_NONE) {
        return;
    }
    struct word place = place_of_site(tracing, tally->stray_site);
    if (tally->stray == STRAY_PAST_FIELD) {
        REFUSE(tracing,
               "%s: %s reaches outside the field %s, by pointer arithmetic or an index. Another "
               "layout has other neighbours for it, so name each field, or CD_PIN the last that it "
               "reaches",
               place.text, tracing->reply->running.text,
               tracing->request->paths[tally->stray_leaf]);
    }
    tracing->reply->cast_bytes = tally->cast_bytes;
    NEED_WHOLE(tracing, "%s %s", place.text,
               tally->stray == STRAY_WHOLE_ITEM ? "uses the bytes of a whole item"
                                                : "reaches another item by its address");
}

static void check_value(struct tracing *tracing, size_t leaf, enum span_type type,
                        const char *value) {
    const struct traced_items *items = &tracing->tally->items;
    union {
        uintptr_t address;
        float single;
        double real;
    } read = {0};
    memcpy(&read, value, type == SPAN_FLOATS ? sizeof(float) : sizeof read);
    if (type == SPAN_POINTERS && items->has_gaps &&
        read.address - (uintptr_t)tracing->tally->start < items->count * items->stride) {
        NEED_WHOLE(tracing, "the field %s points to an item", tracing->request->paths[leaf]);
    }
    if (type != SPAN_POINTERS &&
        (type == SPAN_FLOATS ? fpclassify(read.single) : fpclassify(read.real)) == FP_SUBNORMAL) {
        add_leaf(&tracing->reply->usage.denormal_leaves, leaf);
    }
}

static void check_values(struct tracing *tracing, const struct sample *sample) {
    const struct traced_items *items = &tracing->tally->items;
    for (size_t s = 0; s < tracing->request->span_count; s++) {
        size_t leaf = tracing->request->spans[s].leaf;
        struct span span = tracing->request->spans[s].span;
        size_t start = items->leaves[leaf].offset + span.offset;
        size_t step = span.type == SPAN_FLOATS ? sizeof(float) : sizeof(double);
        for (size_t at = start; span.type != SPAN_BYTES && at < start + span.bytes; at += step) {
            for (size_t i = 0; i < sample->count; i++) {
                check_value(tracing, leaf, span.type,
                            tracing->tally->start + sample->items[i] * items->stride + at);
            }
        }
    }
}

/* --- The run. */

static void create_items(struct tracing *tracing) {
    struct traced_items items = tracing->request->items;
    for (size_t leaf = 0, placed = 0; items.has_gaps && leaf < LEAF_LIMIT; leaf++) {
        items.leaves[leaf].offset =
            items.leaves[leaf].bytes ? tracing->functions.offset(placed++) : 0;
    }
    items.stride = tracing->functions.stride();
    items.count = size_min(size_max(items.count, LEAST_ITEMS), MOST_BYTES / items.stride);
    tracing->reply->running = word_from("the constructor of an item");
    const char *start = tracing->functions.create(items.count);
    if (!start) {
        out_of_memory();
    }
    tracing->tally = visit_tally_create(&items, start);
}

/* All are filled, and one from each stretch of them is traced. Neither end is, so that a system
 * which looks at a neighbour finds one. */
static void fill_and_sample(struct tracing *tracing) {
    struct visit_tally *tally = tracing->tally;
    size_t inner = tally->items.count - 2, stretches = size_min(inner, SAMPLED_ITEMS), filled = 0;
    tracing->reply->running = word_from("CD_FILL");
    tally->is_filling = true;
    for (size_t k = 0; k < stretches; k++) {
        size_t first = k * inner / stretches, end = (k + 1) * inner / stretches;
        size_t index = 1 + first + random_below(&tracing->random, end - first);
        bool is_followed_long = k * LONG_RUN_ITEMS % stretches < LONG_RUN_ITEMS;
        struct sample *sample = is_followed_long ? &tracing->for_long_run : &tracing->for_shares;
        sample->items[sample->count++] = index;
        while (filled < index) {
            tracing->functions.fill(filled++);
        }
        local_trace_follow(&tracing->module);
        begin_call(tally, &index, 1, NULL);
        tracing->functions.fill(filled++);
        finish_call(tracing);
        local_trace_follow(NULL);
    }
    while (filled < tally->items.count) {
        tracing->functions.fill(filled++);
    }
    tally->is_filling = false;
    check_values(tracing, &tracing->for_shares);
}

/* `usages` has one for each system, or is NULL. A loop takes all items, so the long run has none.
 */
static void play_frame(struct tracing *tracing, const struct sample *sample,
                       struct system_usage *usages) {
    bool is_long_run = sample == &tracing->for_long_run;
    for (size_t s = 0; s < tracing->request->system_count; s++) {
        const struct traced_system *system = &tracing->request->systems[s];
        tracing->reply->running = system->name;
        double wanted = fmax(tracing->functions.share(s) * (double)sample->count,
                             is_long_run ? 0 : LEAST_VISITS_IN_A_FRAME);
        size_t calls = system->kind == SYSTEM_LOOP ? !is_long_run
                       : system->picks ? (size_t)(wanted + random_fraction(&tracing->random))
                                       : sample->count;
        for (size_t i = 0; i < calls; i++) {
            size_t first = system->picks ? random_below(&tracing->random, sample->count) : i;
            size_t second = random_below(&tracing->random, sample->count - 1);
            const size_t given[] = {sample->items[first],
                                    sample->items[second + (second >= first)]};
            begin_call(tracing->tally, given,
                       system->kind == SYSTEM_LOOP ? 0 : size_max(system->picks, 1),
                       usages ? &usages[s] : NULL);
            tracing->functions.visit(s, given[0], given[1]);
            finish_call(tracing);
        }
        tracing->calls[s] += (double)calls;
    }
}

static double fields_in_a_visit(const struct system_usage *usage) {
    double fields = 0;
    for (size_t i = 0; i < LEAF_LIMIT; i++) {
        fields += usage->leaves[i].touches;
    }
    return fields;
}

static void play_long_run(struct tracing *tracing) {
    struct system_usage *early = must_allocate(SYSTEM_LIMIT, sizeof *early);
    struct system_usage *late = must_allocate(SYSTEM_LIMIT, sizeof *late);
    uint64_t start = tracing->tally->accesses;
    for (size_t frame = 0, frames = LONG_RUN_FRAMES; frame < frames; frame++) {
        play_frame(tracing, &tracing->for_long_run,
                   frame < MOST_FRAMES      ? early
                   : frame > frames * 3 / 4 ? late
                                            : NULL);
        if (frame + 1 == MOST_FRAMES) {
            frames = size_min(frames, (uint64_t)MOST_FRAMES * ACCESSES_FOR_EACH_RUN /
                                          (tracing->tally->accesses - start + 1));
        }
    }
    for (size_t s = 0; s < tracing->request->system_count; s++) {
        bool has_enough =
            fmin(finish_usage(&early[s]), finish_usage(&late[s])) >= VISITS_TO_COMPARE;
        tracing->reply->usage.systems[s].later_work =
            has_enough ? fields_in_a_visit(&late[s]) / fields_in_a_visit(&early[s]) : NAN;
    }
    free(early);
    free(late);
}

static void read_shares(struct tracing *tracing) {
    struct usage *usage = &tracing->reply->usage;
    for (; usage->system_count < tracing->request->system_count; usage->system_count++) {
        double share = usage->systems[usage->system_count].share =
            tracing->functions.share(usage->system_count);
        if (!(share >= 0 && share <= MOST_SHARE)) {
            REFUSE(
                tracing,
                "the share of %s is %g, and must be from 0 to %d; 0.25 is a quarter of the items",
                tracing->request->systems[usage->system_count].name.text, share, MOST_SHARE);
        }
    }
}

static void find_shares(struct tracing *tracing) {
    struct usage *usage = &tracing->reply->usage;
    tracing->tally->accesses = 0;
    for (size_t frame = 0; frame < MOST_FRAMES && tracing->tally->accesses < ACCESSES_FOR_EACH_RUN;
         frame++) {
        play_frame(tracing, &tracing->for_shares, usage->systems);
    }
    for (size_t s = 0; s < usage->system_count; s++) {
        const struct traced_system *system = &tracing->request->systems[s];
        struct system_usage *found = &usage->systems[s];
        double in_a_call = finish_usage(found) / tracing->calls[s];
        found->visits_per_item = system->kind == SYSTEM_LOOP
                                     ? in_a_call / (double)tracing->tally->items.count
                                     : in_a_call * found->share;
        found->is_random = system->picks > 0 || found->far_visits > SCATTERED_SHARE;
    }
}

static void load_probe(struct tracing *tracing, const char *library) {
    struct failure failure;
    if (!module_load(&tracing->module, library, &failure)) {
        const char *cause = strstr(failure.text, "undefined symbol");
        REFUSE(tracing, "cannot load %s: %s%s", tracing->request->source.text,
               cause ? cause : failure.text,
               cause ? "; #include the source file that defines it, or name that file or its "
                       "library in --cflags if it does not use the struct"
                     : "");
    }
    const struct probe_functions *functions = module_symbol(&tracing->module, PROBE_FUNCTIONS);
    tracing->functions = *functions;
}

static void trace_in_child(const void *request, void *reply) {
    struct tracing *tracing = must_allocate(1, sizeof *tracing);
    *tracing = (struct tracing){request, reply, .random = random_stream(1, "picks")};
    child_begin_step(SECONDS_FOR_A_STEP);
    load_probe(tracing, tracing->request->library.text);
    read_shares(tracing);
    create_items(tracing);
    fill_and_sample(tracing);
    local_trace_follow(&tracing->module);
    child_begin_step(SECONDS_FOR_A_STEP);
    find_shares(tracing);
    child_begin_step(SECONDS_FOR_A_STEP);
    play_long_run(tracing);
    check_values(tracing, &tracing->for_shares);
    check_values(tracing, &tracing->for_long_run);
    if (tracing->tally->bytewise_site) {
        tracing->reply->usage.handles_bytes = place_of_site(tracing, tracing->tally->bytewise_site);
    }
    child_finish();
}

CHILD_JOB(usage_job, trace_in_child, struct tracing_request, struct tracing_reply);

/* --- The side of the command. */

static struct buffer write_request(const struct item *item, struct probe_build wanted) {
    struct buffer buffer = {0};
    struct arena arena = {0};
    struct tracing_request *request =
        memset(buffer_append(&buffer, sizeof *request), 0, sizeof *request);
    bool has_gaps = wanted.layout->kind == LAYOUT_PROBE;
    SAY(&request->library, "%s", wanted.library);
    SAY(&request->source, "%s", wanted.file->recipe.sources.items[0]);
    request->items = (struct traced_items){.count = wanted.item_count,
                                           .item_bytes = item->root.bytes,
                                           has_gaps,
                                           wanted.file->finds_items_by_index};
    FOR_EACH(system, wanted.file->systems) {
        request->systems[request->system_count++] =
            (struct traced_system){word_from(system->name), system->kind, system->picks};
    }
    for (size_t i = 0; i < item->root.children.count; i++) {
        request->items.member_offsets[i] = item->root.children.items[i]->offset;
    }
    for (size_t leaf = 0; leaf < item->leaves.count; leaf++) {
        const struct item_field *field = item->leaves.items[leaf];
        if (has_gaps && !field->is_named) {
            continue;
        }
        request->items.leaves[leaf] =
            (struct traced_leaf){field->offset, field->bytes, !field->member};
        text_append(request->paths[leaf], sizeof *request->paths, "%s", field->path);
        span_list spans = spans_of(field->type, &arena);
        FOR_EACH(span, spans) {
            buffer_append(&buffer, sizeof *request->spans);
            request = buffer.data;
            request->spans[request->span_count++] = (struct traced_span){leaf, *span};
        }
    }
    arena_free(&arena);
    return buffer;
}

bool trace_usage(struct usage *usage, struct item *item, struct probe_build wanted,
                 struct arena *arena, struct failure *failure) {
    struct buffer request = write_request(item, wanted);
    struct child_job job = usage_job;
    job.request_bytes = request.used;
    struct tracing_reply *reply = must_allocate(1, sizeof *reply);
    struct child_report report = child_run(&job, request.data, reply);
    buffer_free(&request);
    *usage = reply->usage;
    *failure = reply->refusal;
    item->needs_whole = text_or(item->needs_whole, arena_text(arena, reply->needs_whole.text));
    item->pinned_bytes = size_max(item->pinned_bytes, reply->cast_bytes);
    const char *who = text_or(reply->running.text, "the constructor of a global");
    if (report.end == CHILD_SIGNALLED) {
        describe_failure(failure, "%s crashes with %s", who, describe_signal(report.detail));
    } else if (report.end == CHILD_OVERRAN || report.end == CHILD_STALLED) {
        describe_failure(failure, "%s hangs, or takes over %d s", who, SECONDS_FOR_A_STEP);
    } else if (report.end != CHILD_FINISHED) {
        describe_failure(failure, "the process that ran %s ended before it was done", who);
    }
    free(reply);
    return !*failure->text;
}
