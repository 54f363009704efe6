/* A profile in Callgrind's format and as CSV. */
#include "profile/exports.h"
#include "profile/words.h"

#include <assert.h>
#include <math.h>

/* The format has whole numbers only, so they are the totals of all frames. */
static void print_costs(const struct profile_result *profile, const struct traffic *traffic) {
    double frames = fmax((double)profile->frames, 1);
    printf(" %.0f", fmax(traffic->accesses, 0) * frames);
    for (size_t i = 0; i < profile->levels.count; i++) {
        printf(" %.0f", count_at(&traffic->misses, i) * frames);
    }
    double line_bytes = profile->cache_model && profile->cache_model->levels.count > 0
                            ? (double)profile->cache_model->levels.items->line_bytes
                            : 0;
    printf(" %.0f %.0f\n", fmax(traffic->coherence_misses, 0) * frames,
           fmax((1 - traffic->line_use) * count_at(&traffic->misses, 0) * line_bytes, 0) * frames);
}

/* With a number before it, no name can be taken for one. */
static void print_name(const char *key, size_t number, const char *name) {
    struct sentence words = {{0}};
    SAY(&words, "%s", text_or(name, "???"));
    text_make_printable(words.text);
    printf("%s=(%zu) %s\n", key, number, words.text);
}

void export_callgrind(const struct results *results) {
    assert(results->profile);
    const struct profile_result *profile = results->profile;
    struct arena arena = {0};
    printf("# callgrind format\nversion: 1\ncreator: cacheduel\ncmd: %s\ndesc: Figures: simulated, "
           "for %s\n"
           "positions: line\nevent: Accesses : Loads and stores\n",
           text_or(arena_text(&arena, profile->program), "?"),
           profile->frames ? format_word("all of %zu frames", profile->frames).text
                           : "the whole run");
    struct sentence events = {"events: Accesses"};
    for (size_t i = 0; i < profile->levels.count; i++) {
        printf("event: L%zumiss : %s misses\n", i + 1, level_name(profile, i).text);
        SAY(&events, " L%zumiss", i + 1);
    }
    printf("event: Coherence : Misses in lines that another thread wrote to\n"
           "event: Unused : Bytes fetched but not used\n%s Coherence Unused\n\n",
           events.text);
    text_list files = {0}, functions = {0};
    FOR_EACH(line, profile->lines) {
        print_name("fl", add_if_new(&arena, &files, text_or(line->file, "")) + 1, line->file);
        print_name("fn", add_if_new(&arena, &functions, text_or(line->name, "")) + 1, line->name);
        printf("%zu", line->line);
        print_costs(profile, &line->traffic);
    }
    arena_free(&arena);
}

static void print_cell(double value) {
    printf(",%s", format_setting((struct setting_value){.number = value}).text);
}

static void print_csv_row(const struct profile_result *profile, const char *by, const char *name,
                          struct source_line place, const struct traffic *traffic,
                          double unused_bytes) {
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
    putchar('\n');
}

static void print_code_rows(const struct profile_result *profile, const char *by,
                            const code_row_list *rows) {
    FOR_EACH(row, *rows) {
        print_csv_row(profile, by, row->name, (struct source_line){NULL, row->file, row->line},
                      &row->traffic, NAN);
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
    puts(",simulated_coherence_misses,line_use,working_set_bytes,unused_bytes");
    print_csv_row(profile, "program", profile->program, (struct source_line){0}, &profile->traffic,
                  NAN);
    print_code_rows(profile, "function", &profile->functions);
    print_code_rows(profile, "zone", &profile->zones);
    print_code_rows(profile, "line", &profile->lines);
    FOR_EACH(allocation, profile->allocations) {
        print_csv_row(profile, "allocation", allocation->name, allocation->site,
                      &allocation->traffic, NAN);
    }
    FOR_EACH(type, profile->types) {
        print_csv_row(profile, "type", type->name, (struct source_line){0}, &type->traffic, NAN);
        FOR_EACH(field, type->fields) {
            struct sentence name = {{0}};
            SAY(&name, "%s.%s", text_or(type->name, "?"), text_or(field->name, "?"));
            struct traffic traffic = {field->accesses, field->misses, .coherence_misses = NAN,
                                      .line_use = NAN};
            print_csv_row(profile, "field", name.text, (struct source_line){0}, &traffic,
                          field->unused_bytes);
        }
    }
}
