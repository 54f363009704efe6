#include "layout/usage_trace.h"

#include "common/random.h"
#include "layout/value_spans.h"
#include "layout/visit_tally.h"
#include "platform/child.h"
#include "platform/module.h"
#include "platform/source_lines.h"

#include <math.h>
#include <string.h>

enum { TRACED_ITEMS = 2048, MOST_FRAMES = 32, LEAST_VISITS_IN_A_FRAME = 32 };
/* A duel of few items plays thousands of frames, so some items are followed for as long. */
enum { LONG_RUN_ITEMS = 48, LONG_RUN_FRAMES = 10000, VISITS_TO_COMPARE = 500 };
enum { ACCESSES_FOR_EACH_RUN = 10000000, SECONDS_FOR_A_STEP = 20 };

struct tracing_request {
    struct path library;
};

struct tracing_reply {
    struct usage usage;
    struct word running; /* the system, or CD_FILL */
    struct failure refusal;
};

/* The child inherits these, as it does the catalog. */
static const struct case_source *traced_source;
static const struct item_layout *traced_layout;

struct tracing {
    struct tracing_reply *reply;
    struct module module;
    struct tap *tap;
    struct probe_functions functions;
    struct visit_tally *tally;
    struct random random;
    struct arena arena;
};

#define REFUSE(tracing, ...)                                                                       \
    (describe_failure(&(tracing)->reply->refusal, __VA_ARGS__), child_finish())

static void refuse_stray_access(struct tracing *tracing) {
    const struct visit_tally *tally = tracing->tally;
    struct debug_file *lines = debug_file_open(tracing->module.path, &(struct failure){{0}});
    struct source_place place = {traced_source->file->recipe.sources.items[0]};
    if (lines) {
        source_lines_find(
            lines,
            (size_t)((const char *)tracing->tap - tracing->module.image + tally->stray_site - 1),
            &place);
    }
    const char *who = arena_format(&tracing->arena, "%s:%d: %s", path_basename(place.file),
                                   place.line, tracing->reply->running.text);
    if (tally->stray == STRAY_PAST_FIELD) {
        REFUSE(tracing,
               "%s reaches outside the field %s, by pointer arithmetic or an index. Another layout "
               "has other "
               "neighbours for it, so name each field, or make them one array",
               who, tally->item->leaves.items[tally->stray_leaf]->path);
    }
    if (tally->stray == STRAY_WHOLE_ITEM) {
        REFUSE(tracing,
               "%s uses the bytes of the whole item, by a cast, a copy or a function such as "
               "memset. In another "
               "layout they are not in one place, so name each field",
               who);
    }
    REFUSE(tracing,
           "%s uses an item that it was not given, by pointer arithmetic or a pointer that was "
           "kept. In another "
           "layout items have no addresses; use CD_PAIRS for work on two items",
           who);
}

static void finish_visit(struct tracing *tracing, struct system_usage *usage) {
    end_visit(tracing->tally, tracing->tap, usage);
    if (tracing->tally->stray != STRAY_NONE) {
        refuse_stray_access(tracing);
    }
}

static void check_value(struct tracing *tracing, const struct item_field *leaf, enum span_type type,
                        const char *value) {
    const struct visit_tally *tally = tracing->tally;
    union {
        uintptr_t address;
        float single;
        double real;
    } read = {0};
    memcpy(&read, value, type == SPAN_FLOATS ? sizeof(float) : sizeof read);
    if (type == SPAN_POINTERS && read.address - (uintptr_t)(tally->items - tally->stride) <
                                     (tally->count + 2) * tally->stride) {
        REFUSE(tracing,
               "the field %s points into an item, and in another layout items have no addresses. "
               "Keep an index there, and use CD_PAIRS for work on two items",
               leaf->path);
    }
    if (type != SPAN_POINTERS &&
        (type == SPAN_FLOATS ? fpclassify(read.single) : fpclassify(read.real)) == FP_SUBNORMAL) {
        add_leaf(&tracing->reply->usage.denormal_leaves, leaf->first_leaf);
    }
}

static void check_values(struct tracing *tracing) {
    const struct visit_tally *tally = tracing->tally;
    FOR_EACH(placed, traced_layout->arrays.items->fields) {
        span_list spans = spans_of(placed->field->type, &tracing->arena);
        FOR_EACH(span, spans) {
            size_t start = tally->offsets[placed->field->first_leaf] + span->offset;
            size_t step = span->type == SPAN_FLOATS ? sizeof(float) : sizeof(double);
            for (size_t at = start; span->type != SPAN_BYTES && at < start + span->bytes;
                 at += step) {
                for (size_t i = 0; i < tally->count; i++) {
                    check_value(tracing, placed->field, span->type, tallied_item(tally, i) + at);
                }
            }
        }
    }
}

static void fill_items(struct tracing *tracing) {
    struct visit_tally *tally = tracing->tally;
    tracing->reply->running = word_from("CD_FILL");
    tally->allows_whole_item = true;
    for (size_t i = 0; i < tally->count; i++) {
        begin_visit(tally, tallied_item(tally, i), NULL);
        tracing->functions.fill(tallied_item(tally, i), i, tally->count);
        finish_visit(tracing, NULL);
    }
    tally->allows_whole_item = false;
    memcpy(tally->earlier, tally->items, tally->count * tally->stride);
    check_values(tracing);
}

struct item_range {
    size_t first, count;
    double least_visits; /* of a random system in a frame, so that a rare one is seen */
};

/* `usages` has one for each system, or is NULL. */
static void play_frame(struct tracing *tracing, struct item_range range,
                       struct system_usage *usages) {
    for (size_t s = 0; s < traced_source->file->systems.count; s++) {
        const struct system *system = &traced_source->file->systems.items[s];
        tracing->reply->running = word_from(system->name);
        double wanted = fmax(tracing->functions.share(s) * (double)range.count, range.least_visits);
        size_t visits =
            system->picks ? (size_t)(wanted + random_fraction(&tracing->random)) : range.count;
        for (size_t i = 0; i < visits; i++) {
            size_t first = system->picks ? random_below(&tracing->random, range.count) : i;
            size_t second = random_below(&tracing->random, range.count - 1);
            second += second >= first;
            char *a = tallied_item(tracing->tally, range.first + first);
            char *b =
                system->picks == 2 ? tallied_item(tracing->tally, range.first + second) : NULL;
            begin_visit(tracing->tally, a, b);
            tracing->functions.visit(s, a, b);
            finish_visit(tracing, usages ? &usages[s] : NULL);
        }
    }
}

static double fields_in_a_visit(const struct system_usage *usage) {
    double fields = 0;
    for (size_t i = 0; i < LEAF_LIMIT; i++) {
        fields += usage->leaves[i].touches;
    }
    return fields;
}

static void play_long_run(struct tracing *tracing, struct item_range range,
                          double accesses_per_item) {
    struct system_usage *early = must_allocate(SYSTEM_LIMIT, sizeof *early);
    struct system_usage *late = must_allocate(SYSTEM_LIMIT, sizeof *late);
    size_t frames = (size_t)fmin(LONG_RUN_FRAMES,
                                 ACCESSES_FOR_EACH_RUN / accesses_per_item / (double)range.count);
    for (size_t frame = 0; frame < frames; frame++) {
        play_frame(tracing, range,
                   frame < MOST_FRAMES      ? early
                   : frame > frames * 3 / 4 ? late
                                            : NULL);
    }
    for (size_t s = 0; s < traced_source->file->systems.count; s++) {
        bool has_enough =
            fmin(finish_usage(&early[s]), finish_usage(&late[s])) >= VISITS_TO_COMPARE;
        tracing->reply->usage.systems[s].later_work =
            has_enough ? fields_in_a_visit(&late[s]) / fields_in_a_visit(&early[s]) : NAN;
    }
    free(early);
    free(late);
}

static void describe_systems(struct tracing *tracing) {
    struct usage *usage = &tracing->reply->usage;
    FOR_EACH(system, traced_source->file->systems) {
        double share = tracing->functions.share(usage->system_count);
        if (!(share >= 0 && share <= MOST_SHARE)) {
            REFUSE(
                tracing,
                "the share of %s is %g, and must be from 0 to %d; 0.25 is a quarter of the items",
                system->name, share, MOST_SHARE);
        }
        struct system_usage *described = &usage->systems[usage->system_count++];
        described->share = share;
        described->visits_per_item = share * (double)size_max(system->picks, 1);
        described->is_random = system->picks > 0;
    }
}

static void load_probe(struct tracing *tracing, const char *library) {
    struct failure failure;
    if (!module_load(&tracing->module, library, &failure)) {
        const char *cause = strstr(failure.message, "undefined symbol");
        REFUSE(tracing, "cannot load %s: %s%s", traced_source->file->recipe.sources.items[0],
               cause ? cause : failure.message,
               cause ? "; name its source or library in --cflags" : "");
    }
    tracing->tap = module_symbol(&tracing->module, TAP_SYMBOL);
    void *functions[] = {module_symbol(&tracing->module, PROBE_FILL),
                         module_symbol(&tracing->module, PROBE_VISIT),
                         module_symbol(&tracing->module, PROBE_SHARE),
                         module_symbol(&tracing->module, PROBE_OFFSET)};
    _Static_assert(sizeof functions == sizeof tracing->functions, "each has a symbol");
    memcpy(&tracing->functions, functions, sizeof functions);
}

static void trace_in_child(const void *opaque_request, void *reply) {
    const struct tracing_request *request = opaque_request;
    struct tracing tracing = {reply, .random = random_stream(1, "picks")};
    struct usage *usage = &tracing.reply->usage;
    child_begin_step(SECONDS_FOR_A_STEP);
    load_probe(&tracing, request->library.text);
    describe_systems(&tracing);
    tracing.tally = visit_tally_create(traced_source->item, traced_layout, &tracing.functions,
                                       TRACED_ITEMS + LONG_RUN_ITEMS, tracing.tap);
    fill_items(&tracing);

    struct item_range most = {0, tracing.tally->count - LONG_RUN_ITEMS, LEAST_VISITS_IN_A_FRAME};
    size_t frames = 0;
    for (tracing.tally->accesses = 1;
         frames < MOST_FRAMES && tracing.tally->accesses < ACCESSES_FOR_EACH_RUN; frames++) {
        play_frame(&tracing, most, usage->systems);
    }
    for (size_t s = 0; s < usage->system_count; s++) {
        finish_usage(&usage->systems[s]);
    }
    child_begin_step(SECONDS_FOR_A_STEP);
    play_long_run(&tracing, (struct item_range){most.count, LONG_RUN_ITEMS},
                  (double)tracing.tally->accesses / (double)(frames * most.count));
    check_values(&tracing);
}

bool trace_usage(struct usage *usage, const struct case_source *source,
                 const struct item_layout *probe, const char *library, struct failure *failure) {
    traced_source = source;
    traced_layout = probe;
    struct tracing_request request = {{{0}}};
    text_append(request.library.text, PATH_SIZE, "%s", library);
    struct tracing_reply *reply = must_allocate(1, sizeof *reply);
    struct child_report report =
        child_run(CHILD_JOB(trace_in_child, request, *reply), &request, reply);
    *usage = reply->usage;
    *failure = reply->refusal;
    const char *who = text_or(reply->running.text, "the constructor of a global");
    if (report.end == CHILD_SIGNALLED) {
        describe_failure(failure, "%s crashes with %s", who, describe_signal(report.detail));
    } else if (report.end == CHILD_OVERRAN || report.end == CHILD_STALLED) {
        describe_failure(failure, "%s hangs, or takes over %d s for %s items", who,
                         SECONDS_FOR_A_STEP, format_count(TRACED_ITEMS).text);
    } else if (report.end != CHILD_FINISHED) {
        describe_failure(failure, "the process that ran %s ended before it was done", who);
    }
    free(reply);
    return !*failure->message;
}
