#include "profile/exports.h"

#include "base/storage.h"
#include "profile/merged_calls.h"
#include "profile/words.h"

#include <assert.h>
#include <math.h>
#include <string.h>

/* These formats have whole numbers only, so their figures are the totals of all frames. */
static double in_all_frames(const struct profile_result *profile, double count) {
    return fmax(count, 0) * fmax((double)profile->frames, 1);
}

/* --- Callgrind's format. */

/* The rows on the way to a call, itself included. */
typedef LIST_OF(const struct call_row *) call_path;

struct callgrind_file {
    const struct profile_result *profile;
    struct arena arena;
    text_list files, functions;
};

static void print_header(const struct profile_result *profile, struct arena *arena) {
    printf("# callgrind format\nversion: 1\ncreator: cacheduel\ncmd: %s\n"
           "desc: Figures: simulated, for %s\ndesc: Calls: not counted, so each shows as 1\n"
           "positions: line\n",
           text_or(arena_text(arena, profile->program), "?"),
           profile->frames ? format_word("all of %zu frames", profile->frames).text
                           : "the whole run");
    struct sentence events = {"events:"};
    for (size_t i = 0; i < profile->levels.count; i++) {
        printf("event: L%zumiss : %s misses\n", i + 1, level_name(profile, i).text);
        SAY(&events, " L%zumiss", i + 1);
    }
    printf("event: Coherence : Misses in lines that another thread wrote to\n"
           "event: Accesses : Loads and stores, without callees\n"
           "event: Unused : Bytes fetched but not used, without callees\n"
           "%s Coherence Accesses Unused\n\n",
           events.text);
}

/* With a number before it, no name can be taken for one. */
static void print_name(struct callgrind_file *file, const char *key, text_list *known,
                       const char *name) {
    const char *printable = text_or(arena_text(&file->arena, name), "???");
    printf("%s=(%zu) %s\n", key, add_if_new(&file->arena, known, printable) + 1, printable);
}

static void print_misses(const struct profile_result *profile, size_t line,
                         const struct traffic *traffic) {
    printf("%zu", line);
    for (size_t i = 0; i < profile->levels.count; i++) {
        printf(" %.0f", in_all_frames(profile, count_at(&traffic->misses, i)));
    }
    printf(" %.0f", in_all_frames(profile, traffic->coherence_misses));
}

static void print_own_costs(struct callgrind_file *file, const struct code_row *line) {
    const struct profile_result *profile = file->profile;
    const struct traffic *traffic = &line->traffic;
    double line_bytes = profile->cache_model && profile->cache_model->levels.count > 0
                            ? (double)profile->cache_model->levels.items->line_bytes
                            : 0;
    print_name(file, "fl", &file->files, line->file);
    print_name(file, "fn", &file->functions, line->name);
    print_misses(profile, line->line, traffic);
    printf(" %.0f %.0f\n", in_all_frames(profile, traffic->accesses),
           in_all_frames(profile,
                         (1 - traffic->line_use) * count_at(&traffic->misses, 0) * line_bytes));
}

/* A helper's misses are in its caller's own costs, so it is passed over. */
static void print_call(struct callgrind_file *file, const call_path *path) {
    const struct call_row *call = path->items[path->count - 1], *caller = NULL;
    for (size_t i = 0; i + 1 < path->count; i++) {
        caller = path->items[i]->is_helper ? caller : path->items[i];
    }
    if (caller && !call->is_helper) {
        print_name(file, "fl", &file->files, caller->place.file);
        print_name(file, "fn", &file->functions, caller->place.function);
        print_name(file, "cfi", &file->files, call->place.file);
        print_name(file, "cfn", &file->functions, call->place.function);
        printf("calls=1 %zu\n", call->place.line);
        print_misses(file->profile, caller->place.line, &call->traffic);
        putchar('\n');
    }
}

void export_callgrind(const struct results *results) {
    assert(results->profile);
    struct callgrind_file file = {results->profile};
    print_header(file.profile, &file.arena);
    FOR_EACH(line, file.profile->lines) {
        print_own_costs(&file, line);
    }
    call_path path = {0};
    FOR_EACH(call, file.profile->calls) {
        path.count = size_min(path.count, call->depth);
        *LIST_APPEND(&file.arena, path) = call;
        print_call(&file, &path);
    }
    arena_free(&file.arena);
}

/* --- Folded stacks. */

static void print_frame(const char *function, char after) {
    struct sentence name = {{0}};
    SAY(&name, "%s", text_or(function, "?"));
    text_make_printable(name.text);
    for (char *separator = name.text; (separator = strchr(separator, ';'));) {
        *separator = ',';
    }
    printf("%s%c", name.text, after);
}

static void print_stacks(const struct profile_result *profile, const struct call *call,
                         text_list *stack, struct arena *arena) {
    double own = *call->misses;
    FOR_EACH(callee, call->callees) {
        own -= *callee->misses;
        *LIST_APPEND(arena, *stack) = callee->place.function;
        print_stacks(profile, callee, stack, arena);
        stack->count--;
    }
    own = round(in_all_frames(profile, own));
    if (own > 0) {
        for (size_t i = 0; i < stack->count; i++) {
            print_frame(stack->items[i], i + 1 < stack->count ? ';' : ' ');
        }
        printf("%.0f\n", own);
    }
}

void export_folded_stacks(const struct results *results) {
    assert(results->profile);
    const struct profile_result *profile = results->profile;
    struct arena arena = {0};
    struct call root = merge_calls(profile, &arena);
    print_stacks(profile, &root, &(text_list){0}, &arena);
    /* Release 1 recorded no callers. */
    for (size_t i = 0; profile->calls.count == 0 && i < profile->functions.count; i++) {
        const struct code_row *function = &profile->functions.items[i];
        print_frame(function->name, ' ');
        printf("%.0f\n", in_all_frames(profile, count_at(&function->traffic.misses, 0)));
    }
    arena_free(&arena);
}

/* --- CSV. */

static void print_cell(double value) {
    printf(",%s", format_setting((struct setting_value){.number = value}).text);
}

static void print_csv_row(const struct profile_result *profile, const char *by, const char *name,
                          struct source_line place, const struct traffic *traffic,
                          double unused_bytes, double time_share) {
    printf("%s,", by);
    print_csv_text(text_or(name, ""), stdout);
    putchar(',');
    print_csv_text(text_or(place.file, ""), stdout);
    print_cell(place.line ? (double)place.line : NAN);
    print_cell(traffic->accesses);
    for (size_t i = 0; i < profile->levels.count; i++) {
        print_cell(i < traffic->misses.count ? traffic->misses.items[i] : NAN);
    }
    print_cell(traffic->coherence_misses);
    print_cell(traffic->line_use);
    print_cell(traffic->working_set_bytes ? (double)traffic->working_set_bytes : NAN);
    print_cell(unused_bytes);
    print_cell(time_share);
    putchar('\n');
}

static void print_code_rows(const struct profile_result *profile, const char *by,
                            const code_row_list *rows) {
    FOR_EACH(row, *rows) {
        print_csv_row(profile, by, row->name, (struct source_line){NULL, row->file, row->line},
                      &row->traffic, NAN, rows == &profile->zones ? NAN : row->time_share);
    }
}

void export_profile_csv(const struct results *results) {
    assert(results->profile);
    const struct profile_result *profile = results->profile;
    fputs("by,name,file,line,simulated_accesses", stdout);
    for (size_t i = 0; i < profile->levels.count; i++) {
        putchar(',');
        print_csv_text(format_word("simulated_%s_misses", level_name(profile, i).text).text,
                       stdout);
    }
    puts(",simulated_coherence_misses,line_use,working_set_bytes,unused_bytes,measured_time_share");
    print_csv_row(profile, "program", profile->program, (struct source_line){0}, &profile->traffic,
                  NAN, NAN);
    print_code_rows(profile, "function", &profile->functions);
    print_code_rows(profile, "zone", &profile->zones);
    print_code_rows(profile, "line", &profile->lines);
    FOR_EACH(allocation, profile->allocations) {
        print_csv_row(profile, "allocation", allocation->name, allocation->site,
                      &allocation->traffic, NAN, NAN);
    }
    FOR_EACH(type, profile->types) {
        print_csv_row(profile, "type", type->name, (struct source_line){0}, &type->traffic, NAN,
                      NAN);
        FOR_EACH(field, type->fields) {
            struct sentence name = {{0}};
            SAY(&name, "%s.%s", text_or(type->name, "?"), text_or(field->name, "?"));
            struct traffic traffic = {field->accesses, field->misses, .coherence_misses = NAN,
                                      .line_use = NAN};
            print_csv_row(profile, "field", name.text, (struct source_line){0}, &traffic,
                          field->unused_bytes, NAN);
        }
    }
}
