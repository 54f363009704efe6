#include "output/profile_screen.h"

#include "common/storage.h"
#include "output/finding_text.h"
#include "output/profile_tables.h"
#include "output/profile_text.h"
#include "output/struct_screen.h"
#include "output/struct_text.h"
#include "output/terminal.h"
#include "output/terminal_style.h"

enum { MOST_ROWS = 6, MOST_FIELDS = 14, MOST_TYPES = 2, MOST_SHARING = 4 };

static void print_paragraph(struct sentence words) {
    text_make_printable(words.text);
    print_wrapped(words.text, 0);
}

static void print_and_free(struct table *table) {
    if (*table->title.text) {
        putchar('\n');
    }
    print_table(table);
    table_free(table);
}

static void print_types(const struct profile_tabling *tabling) {
    size_t printed = 0;
    FOR_EACH(type, tabling->profile->types) {
        if (is_notable_type(type, tabling->profile) && printed++ < MOST_TYPES) {
            struct struct_result described = struct_of_type(type, tabling->profile, tabling->arena);
            struct table table;
            make_field_table(&table, tabling, type);
            table.title = describe_struct_size(&described);
            print_and_free(&table);
            print_struct_lines(&described);
        }
    }
}

static void print_findings(const struct profile_result *profile, struct arena *arena) {
    worded_finding_list findings = describe_findings(profile, arena);
    FOR_EACH(finding, findings) {
        printf("\n%s", in_style(BOLD));
        if (finding->saving) {
            printf("%zu. ", (size_t)(finding - findings.items) + 1);
        }
        printf("%s%s\n", finding->headline, in_style(PLAIN));
        print_wrapped(arena_format(arena, "%s%s%s", finding->detail, finding->saving ? " " : "",
                                   text_or(finding->saving, "")),
                      3);
    }
}

void print_profile(const struct profile_result *profile) {
    struct arena arena = {0};
    struct table table;
    print_paragraph(describe_profiled_run(profile));
    print_paragraph(describe_profile_totals(profile));
    for (enum profile_view view = 0; view < VIEW_COUNT; view++) {
        if (make_profile_table(&table, &(struct profile_tabling){profile, MOST_ROWS, &arena},
                               view)) {
            print_and_free(&table);
        }
    }
    putchar('\n');
    print_paragraph(explain_profile_columns());
    struct profile_tabling tabling = {profile, MOST_FIELDS, &arena};
    print_types(&tabling);
    for (size_t i = 0; i < size_min(profile->sharing.count, MOST_SHARING); i++) {
        make_sharing_table(&table, &tabling, &profile->sharing.items[i]);
        print_and_free(&table);
    }
    putchar('\n');
    text_list coverage = describe_coverage(profile, &arena);
    FOR_EACH(sentence, coverage) {
        print_wrapped(*sentence, 0);
    }
    print_findings(profile, &arena);
    fflush(stdout);
    arena_free(&arena);
}
