#include "output/report_profile.h"

#include "output/finding_text.h"
#include "output/profile_tables.h"
#include "output/profile_text.h"
#include "output/report_struct.h"
#include "stats/miss_cost.h"

#include <math.h>

enum { MOST_ROWS = 25, MOST_FIELDS = 64 };

static json_t *encode_words(const struct word *words, size_t count) {
    json_t *texts = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(texts, encode_text(words[i].text));
    }
    return texts;
}

/* Releases it. */
static json_t *encode_table(struct table *table) {
    json_t *rows = json_array();
    for (const struct table_row *row = table->rows; row < table->rows + table->row_count; row++) {
        json_array_append_new(rows, json_pack("{soso}", "label", encode_text(row->label), "cells",
                                              encode_words(row->cells, table->column_count)));
    }
    table_free(table);
    return json_pack("{sosososo}", "title", encode_text(table->title.text), "label",
                     encode_text(table->label_heading), "headings",
                     encode_words(table->headings, table->column_count), "rows", rows);
}

static json_t *encode_findings(const struct profile_result *profile, struct arena *arena) {
    json_t *encoded = json_array();
    worded_finding_list findings = describe_findings(profile, arena);
    FOR_EACH(finding, findings) {
        json_array_append_new(encoded,
                              json_pack("{sososo}", "headline", encode_text(finding->headline),
                                        "detail", encode_text(finding->detail), "saving",
                                        encode_text(finding->saving)));
    }
    return encoded;
}

static json_t *encode_types(const struct profile_tabling *tabling) {
    json_t *types = json_array();
    FOR_EACH(type, tabling->profile->types) {
        if (is_notable_type(type, tabling->profile)) {
            struct struct_result described = struct_of_type(type, tabling->profile, tabling->arena);
            struct table table;
            make_field_table(&table, tabling, type);
            json_array_append_new(types,
                                  json_pack("{sososo}", "name", encode_text(type->name), "picture",
                                            words_for_struct(&described, tabling->arena), "fields",
                                            encode_table(&table)));
        }
    }
    return types;
}

static json_t *encode_source_line(const struct profile_result *profile,
                                  const struct source_excerpt *excerpt, size_t index) {
    const struct traffic *traffic = NULL;
    FOR_EACH(line, profile->lines) {
        if (line->line == excerpt->first_line + index && text_equal(line->file, excerpt->file)) {
            traffic = traffic ? traffic : &line->traffic;
        }
    }
    double share = traffic ? fmin(fmax(share_of_cost(traffic, profile), 0), 1) : 0;
    struct word cells[3] = {{{0}}};
    if (traffic && share > 0) {
        cells[0] = format_share(share);
        cells[1] = format_amount(count_at(&traffic->misses, 0));
        cells[2] = format_share(traffic->line_use);
    }
    return json_pack("{sosfso}", "text", encode_text(excerpt->lines.items[index]), "share", share,
                     "cells", encode_words(cells, COUNT_OF(cells)));
}

static json_t *encode_sources(const struct profile_result *profile) {
    json_t *sources = json_array();
    FOR_EACH(excerpt, profile->sources) {
        json_t *lines = json_array();
        for (size_t i = 0; i < excerpt->lines.count; i++) {
            json_array_append_new(lines, encode_source_line(profile, excerpt, i));
        }
        json_array_append_new(sources, json_pack("{sosIso}", "file", encode_text(excerpt->file),
                                                 "first_line", (json_int_t)excerpt->first_line,
                                                 "lines", lines));
    }
    return sources;
}

json_t *words_for_profile(const struct profile_result *profile, struct arena *arena) {
    if (!profile) {
        return json_null();
    }
    json_t *words = json_object(), *tables = json_array(), *sharing = json_array();
    struct table table;
    for (enum profile_view view = 0; view < VIEW_COUNT; view++) {
        if (make_profile_table(&table, &(struct profile_tabling){profile, MOST_ROWS, arena},
                               view)) {
            json_array_append_new(tables, encode_table(&table));
        }
    }
    struct profile_tabling tabling = {profile, MOST_FIELDS, arena};
    FOR_EACH(row, profile->sharing) {
        make_sharing_table(&table, &tabling, row);
        json_array_append_new(sharing, encode_table(&table));
    }
    set_member(words, "program", encode_text(profile->program));
    set_member(words, "run", encode_text(describe_profiled_run(profile).text));
    set_member(words, "totals", encode_text(describe_profile_totals(profile).text));
    set_member(words, "columns", encode_text(explain_profile_columns().text));
    set_member(words, "first_level", encode_text(level_name(profile, 0).text));
    set_member(words, "coverage", encode_texts(describe_coverage(profile, arena)));
    set_member(words, "findings", encode_findings(profile, arena));
    set_member(words, "tables", tables);
    set_member(words, "types", encode_types(&tabling));
    set_member(words, "sharing", sharing);
    set_member(words, "sources", encode_sources(profile));
    return words;
}
