#include "layout/usage_trace.h"

#include "base/debug/source_lines.h"
#include "base/os/child.h"
#include "base/os/module.h"
#include "base/random.h"
#include "cache/local_trace.h"
#include "layout/answer_code.h"

#include <math.h>
#include <string.h>

/* --- What the worker is told of the item, the probe's layout and the systems. */

struct traced_leaf {
    char path[256];
    size_t bytes;
    bool has_name;
};

struct traced_system {
    struct word name;
    size_t picks;
};

struct traced_span {
    size_t leaf;
    struct span span;
};

struct tracing_request {
    struct path library, source;
    size_t item_bytes;
    struct traced_leaf leaves[LEAF_LIMIT];
    size_t placed[LEAF_LIMIT]; /* the leaves that the probe has, in its order */
    struct traced_system systems[SYSTEM_LIMIT];
    size_t placed_count, system_count, span_count;
    struct traced_span spans[];
};

/* --- Sorts the traced accesses of one visit by field. In the probe's layout each field has a gap
 * on both sides, so an access that no other layout could serve is seen too. */

enum stray_access {
    STRAY_NONE,
    STRAY_WHOLE_ITEM, /* to the bytes of the item, not by a field's name */
    STRAY_PAST_FIELD,
    STRAY_OTHER_ITEM,
};

struct visited_item {
    char *start; /* or NULL */
    struct leaf_set touched, read, written;
    uint16_t leaves[LEAF_LIMIT]; /* those that are touched */
    size_t leaf_count;
    uint32_t low[LEAF_LIMIT], high[LEAF_LIMIT];
};

struct visit_tally {
    const struct tracing_request *request;
    char *items; /* `count` of them, and one more on either side that is never visited */
    const struct module *module;
    size_t count, stride;
    size_t offsets[LEAF_LIMIT]; /* by leaf; 0 for one that no system names */
    uint16_t *leaf_at;          /* by offset: the leaf that is there, or the nearest to a gap */

    struct visited_item visited[2];
    bool allows_whole_item, uses_other_memory;
    uint64_t accesses;

    enum stray_access stray; /* the first */
    size_t stray_leaf;
    uint64_t stray_site;
};

static inline char *tallied_item(const struct visit_tally *tally, size_t index) {
    return tally->items + index * tally->stride;
}

enum { MOST_BYTES = 32 << 20, STACK_REACH = 1 << 20 };

static void note_stray(struct visit_tally *tally, enum stray_access stray, size_t leaf,
                       uint64_t site) {
    if (tally->stray == STRAY_NONE) {
        tally->stray = stray;
        tally->stray_leaf = leaf;
        tally->stray_site = site;
    }
}

struct field_access {
    uint64_t address, site;
    size_t bytes;
    bool is_store;
};

static void note_field(struct visit_tally *tally, struct visited_item *visited,
                       struct field_access access) {
    size_t offset = access.address - (uintptr_t)visited->start;
    if (offset < tally->request->item_bytes) {
        note_stray(tally, tally->allows_whole_item ? STRAY_NONE : STRAY_WHOLE_ITEM, 0, access.site);
        return;
    }
    uint16_t leaf = tally->leaf_at[offset];
    const struct traced_leaf *field = &tally->request->leaves[leaf];
    size_t start = offset - tally->offsets[leaf];
    /* A compiler may load bit-fields in a wider unit than they fill. */
    if (start >= field->bytes || (start + access.bytes > field->bytes && field->has_name)) {
        note_stray(tally, STRAY_PAST_FIELD, leaf, access.site);
        return;
    }
    if (!has_leaf(&visited->touched, leaf)) {
        add_leaf(&visited->touched, leaf);
        visited->leaves[visited->leaf_count++] = leaf;
        visited->low[leaf] = visited->high[leaf] = (uint32_t)start;
    }
    visited->low[leaf] = (uint32_t)size_min(visited->low[leaf], start);
    visited->high[leaf] =
        (uint32_t)size_max(visited->high[leaf], size_min(start + access.bytes, field->bytes));
    add_leaf(access.is_store ? &visited->written : &visited->read, leaf);
}

static void note_access(struct visit_tally *tally, struct field_access access) {
    for (size_t i = 0; i < COUNT_OF(tally->visited); i++) {
        if (tally->visited[i].start &&
            access.address - (uintptr_t)tally->visited[i].start < tally->stride) {
            note_field(tally, &tally->visited[i], access);
            return;
        }
    }
    if (access.address - (uintptr_t)(tally->items - tally->stride) <
        (tally->count + 2) * tally->stride) {
        note_stray(tally, STRAY_OTHER_ITEM, 0, access.site);
    }
    bool is_constant = !access.is_store && access.address - (uintptr_t)tally->module->image <
                                               tally->module->constant_bytes;
    tally->uses_other_memory |=
        !is_constant && access.address - ((uintptr_t)__builtin_frame_address(0) - STACK_REACH) >
                            (uintptr_t)2 * STACK_REACH;
}

static void tally_touch(void *context, const struct touch *touch) {
    struct visit_tally *tally = context;
    for (size_t i = 0; i < touch->access_count; i++) {
        struct traced_access access = touch->accesses[i];
        note_access(tally, (struct field_access){touch->address + access.offset, access.code,
                                                 access.bytes, access.is_store});
    }
    tally->accesses += touch->access_count;
}

static void map_offsets(struct visit_tally *tally, const struct probe_functions *functions) {
    const struct tracing_request *request = tally->request;
    size_t mapped = 0;
    for (size_t i = 0; i < request->placed_count; i++) {
        size_t leaf = request->placed[i];
        size_t end = functions->offset(i) + request->leaves[leaf].bytes;
        tally->offsets[leaf] = functions->offset(i);
        end = i + 1 < request->placed_count ? (end + functions->offset(i + 1)) / 2 : tally->stride;
        for (; mapped < end; mapped++) {
            tally->leaf_at[mapped] = (uint16_t)leaf;
        }
    }
}

/* It is never freed, and takes all of the module's accesses. */
static struct visit_tally *visit_tally_create(const struct tracing_request *request,
                                              const struct probe_functions *functions,
                                              size_t most_items, const struct module *module) {
    struct visit_tally *tally = must_allocate(1, sizeof *tally);
    tally->request = request;
    tally->stride = functions->offset(request->placed_count);
    tally->count = size_min(most_items, MOST_BYTES / tally->stride);
    char *block = must_allocate((tally->count + 2) * tally->stride + SMALL_PAGE, 1);
    tally->items = block + (0 - (uintptr_t)block) % SMALL_PAGE + tally->stride;
    tally->module = module;
    tally->leaf_at = must_allocate(tally->stride, sizeof *tally->leaf_at);
    map_offsets(tally, functions);
    local_trace_open(tally_touch, tally);
    local_trace_follow(module);
    return tally;
}

/* The second may be NULL. */
static void begin_visit(struct visit_tally *tally, char *first, char *second) {
    for (size_t i = 0; i < COUNT_OF(tally->visited); i++) {
        struct visited_item *visited = &tally->visited[i];
        visited->start = i == 0 ? first : second;
        visited->touched = visited->read = visited->written = (struct leaf_set){{0}};
        visited->leaf_count = 0;
    }
}

static void count_kind(struct system_usage *usage, const struct leaf_set *touched) {
    size_t nearest = 0;
    int least = LEAF_LIMIT + 1;
    for (size_t k = 0; k < usage->kind_count && least > 0; k++) {
        int differences = 0;
        for (size_t i = 0; i < COUNT_OF(touched->words); i++) {
            uint64_t different = touched->words[i] ^ usage->kinds[k].leaves.words[i];
            differences += different ? __builtin_popcountll(different) : 0;
        }
        nearest = differences < least ? k : nearest;
        least = differences < least ? differences : least;
    }
    if (least > 0 && usage->kind_count < VISIT_KIND_LIMIT) {
        nearest = usage->kind_count++;
        usage->kinds[nearest].leaves = *touched;
    }
    usage->kinds[nearest].share++;
}

static void count_visit(struct visit_tally *tally, const struct visited_item *visited,
                        struct system_usage *usage) {
    for (size_t i = 0; i < visited->leaf_count; i++) {
        size_t leaf = visited->leaves[i];
        size_t bytes = visited->high[leaf] - visited->low[leaf];
        usage->leaves[leaf].touches++;
        usage->leaves[leaf].reads += has_leaf(&visited->read, leaf);
        usage->leaves[leaf].writes += has_leaf(&visited->written, leaf);
        usage->leaves[leaf].bytes += (double)bytes;
        usage->has_effect |= has_leaf(&visited->written, leaf);
    }
    count_kind(usage, &visited->touched);
    usage->has_effect |= tally->uses_other_memory;
}

/* Adds its counts to `usage`, unless that is NULL. */
static void end_visit(struct visit_tally *tally, struct system_usage *usage) {
    local_trace_drain();
    for (size_t i = 0; usage && i < COUNT_OF(tally->visited) && tally->visited[i].start; i++) {
        count_visit(tally, &tally->visited[i], usage);
    }
    tally->uses_other_memory = false;
}

/* Turns the counts into shares. Returns the number of visits. */
static double finish_usage(struct system_usage *usage) {
    double visits = 0;
    for (size_t k = 0; k < usage->kind_count; k++) {
        visits += usage->kinds[k].share;
    }
    for (size_t k = 0; k < usage->kind_count; k++) {
        usage->kinds[k].share /= visits;
    }
    for (struct leaf_usage *leaf = usage->leaves; leaf < usage->leaves + LEAF_LIMIT; leaf++) {
        if (leaf->touches > 0) {
            *leaf = (struct leaf_usage){leaf->touches / visits, leaf->reads / visits,
                                        leaf->writes / visits, leaf->bytes / leaf->touches};
        }
    }
    return visits;
}

/* --- The uses of the fields, from a traced run. */

enum { TRACED_ITEMS = 2048, MOST_FRAMES = 32, LEAST_VISITS_IN_A_FRAME = 32 };
/* A duel of few items plays thousands of frames, so some items are followed for as long. */
enum { LONG_RUN_ITEMS = 48, LONG_RUN_FRAMES = 10000, VISITS_TO_COMPARE = 500 };
enum { ACCESSES_FOR_EACH_RUN = 10000000, SECONDS_FOR_A_STEP = 20 };

struct tracing_reply {
    struct usage usage;
    struct word running; /* the system, or CD_FILL */
    struct failure refusal;
};

struct tracing {
    const struct tracing_request *request;
    struct tracing_reply *reply;
    struct module module;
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
    struct source_place place = {tracing->request->source.text};
    if (lines) {
        source_lines_find(lines, tally->stray_site - (uintptr_t)tracing->module.image, &place);
    }
    const char *who = arena_format(&tracing->arena, "%s:%d: %s", path_basename(place.file),
                                   place.line, tracing->reply->running.text);
    if (tally->stray == STRAY_PAST_FIELD) {
        REFUSE(tracing,
               "%s reaches outside the field %s, by pointer arithmetic or an index. Another layout "
               "has other "
               "neighbours for it, so name each field, or make them one array",
               who, tracing->request->leaves[tally->stray_leaf].path);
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
    end_visit(tracing->tally, usage);
    if (tracing->tally->stray != STRAY_NONE) {
        refuse_stray_access(tracing);
    }
}

static void check_value(struct tracing *tracing, size_t leaf, enum span_type type,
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
               tracing->request->leaves[leaf].path);
    }
    if (type != SPAN_POINTERS &&
        (type == SPAN_FLOATS ? fpclassify(read.single) : fpclassify(read.real)) == FP_SUBNORMAL) {
        add_leaf(&tracing->reply->usage.denormal_leaves, leaf);
    }
}

static void check_values(struct tracing *tracing) {
    const struct visit_tally *tally = tracing->tally;
    for (size_t s = 0; s < tracing->request->span_count; s++) {
        size_t leaf = tracing->request->spans[s].leaf;
        struct span span = tracing->request->spans[s].span;
        size_t start = tally->offsets[leaf] + span.offset;
        size_t step = span.type == SPAN_FLOATS ? sizeof(float) : sizeof(double);
        for (size_t at = start; span.type != SPAN_BYTES && at < start + span.bytes; at += step) {
            for (size_t i = 0; i < tally->count; i++) {
                check_value(tracing, leaf, span.type, tallied_item(tally, i) + at);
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
    check_values(tracing);
}

struct item_range {
    size_t first, count;
    double least_visits; /* of a random system in a frame, so that a rare one is seen */
};

/* `usages` has one for each system, or is NULL. */
static void play_frame(struct tracing *tracing, struct item_range range,
                       struct system_usage *usages) {
    for (size_t s = 0; s < tracing->request->system_count; s++) {
        const struct traced_system *system = &tracing->request->systems[s];
        tracing->reply->running = system->name;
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
    for (size_t s = 0; s < tracing->request->system_count; s++) {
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
    while (usage->system_count < tracing->request->system_count) {
        const struct traced_system *system = &tracing->request->systems[usage->system_count];
        double share = tracing->functions.share(usage->system_count);
        if (!(share >= 0 && share <= MOST_SHARE)) {
            REFUSE(
                tracing,
                "the share of %s is %g, and must be from 0 to %d; 0.25 is a quarter of the items",
                system->name.text, share, MOST_SHARE);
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
        const char *cause = strstr(failure.text, "undefined symbol");
        REFUSE(tracing, "cannot load %s: %s%s", tracing->request->source.text,
               cause ? cause : failure.text,
               cause ? "; name its source or library in --cflags" : "");
    }
    void *functions[] = {module_symbol(&tracing->module, PROBE_FILL),
                         module_symbol(&tracing->module, PROBE_VISIT),
                         module_symbol(&tracing->module, PROBE_SHARE),
                         module_symbol(&tracing->module, PROBE_OFFSET)};
    _Static_assert(sizeof functions == sizeof tracing->functions, "each has a symbol");
    memcpy(&tracing->functions, functions, sizeof functions);
}

static void trace_in_child(const void *opaque_request, void *reply) {
    const struct tracing_request *request = opaque_request;
    struct tracing tracing = {request, reply, .random = random_stream(1, "picks")};
    struct usage *usage = &tracing.reply->usage;
    child_begin_step(SECONDS_FOR_A_STEP);
    load_probe(&tracing, request->library.text);
    describe_systems(&tracing);
    tracing.tally = visit_tally_create(request, &tracing.functions, TRACED_ITEMS + LONG_RUN_ITEMS,
                                       &tracing.module);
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

CHILD_JOB(usage_job, trace_in_child, struct tracing_request, struct tracing_reply);

static struct buffer write_request(const struct case_source *source,
                                   const struct item_layout *probe, const char *library) {
    struct buffer buffer = {0};
    struct arena arena = {0};
    struct tracing_request *request =
        memset(buffer_append(&buffer, sizeof *request), 0, sizeof *request);
    SAY(&request->library, "%s", library);
    SAY(&request->source, "%s", source->file->recipe.sources.items[0]);
    request->item_bytes = source->item->root.bytes;
    FOR_EACH(system, source->file->systems) {
        request->systems[request->system_count++] =
            (struct traced_system){word_from(system->name), system->picks};
    }
    FOR_EACH(placed, probe->arrays.items->fields) {
        const struct item_field *field = placed->field;
        struct traced_leaf *leaf = &request->leaves[field->first_leaf];
        *leaf = (struct traced_leaf){.bytes = field->bytes, .has_name = field->member != NULL};
        text_append(leaf->path, sizeof leaf->path, "%s", field->path);
        request->placed[request->placed_count++] = field->first_leaf;
        span_list spans = spans_of(field->type, &arena);
        FOR_EACH(span, spans) {
            buffer_append(&buffer, sizeof *request->spans);
            request = buffer.data;
            request->spans[request->span_count++] = (struct traced_span){field->first_leaf, *span};
        }
    }
    arena_free(&arena);
    return buffer;
}

bool trace_usage(struct usage *usage, const struct case_source *source,
                 const struct item_layout *probe, const char *library, struct failure *failure) {
    struct buffer request = write_request(source, probe, library);
    struct child_job job = usage_job;
    job.request_bytes = request.used;
    struct tracing_reply *reply = must_allocate(1, sizeof *reply);
    struct child_report report = child_run(&job, request.data, reply);
    buffer_free(&request);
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
    return !*failure->text;
}
