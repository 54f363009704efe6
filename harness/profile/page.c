#include "profile/page.h"

#include "profile/advice/findings.h"
#include "profile/frame_words.h"
#include "profile/page_calls.h"
#include "profile/page_tables.h"
#include "profile/words.h"

#include <assert.h>

/* What ran, in which caches, and what the figures are of. */
static struct sentence describe_run(const struct profile_result *profile) {
    struct sentence words = {{0}};
    SAY(&words, "%s %s. Figures are simulated", text_or(profile->program, "The program"),
        describe_ending(profile).text);
    for (size_t i = 0; profile->cache_model && i < profile->cache_model->levels.count; i++) {
        const struct modelled_cache *cache = &profile->cache_model->levels.items[i];
        SAY(&words, "%s%s %s", i == 0 ? " (" : ", ", text_or(cache->name, "?"),
            format_bytes((double)cache->bytes).text);
        SAY(&words, "%s", i + 1 == profile->cache_model->levels.count ? ")" : "");
    }
    if (profile->frames > 0) {
        SAY(&words, ", and are for %s%s.", profile->frames > 1 ? "one frame: the average of " : "",
            name_counted_frames(profile).text);
    } else {
        SAY(&words, ", and are for the whole run, loading included. With CD_FRAME they would be "
                    "for one frame.");
    }
    return words;
}

/* The report gives that frame a whole page of its own. */
static void add_worst_frame(struct page *page, const struct profile_result *frame) {
    page_add(page, (struct block){BLOCK_TABLES, .level = 2});
    add_view(page, frame, VIEW_FUNCTIONS);
    add_call_table(page, frame);
    const struct block *block = &page->blocks.items[page->blocks.count - 1];
    FOR_EACH(table, block->tables) {
        (*table)->heading =
            arena_format(&page->arena, "%s, in frame %zu", (*table)->heading, frame->first_frame);
        if (table == block->tables.items) {
            SAY(&(*table)->title,
                "Frame %zu alone, which has the most %s misses:", frame->first_frame,
                level_name(frame, 0).text);
        }
    }
}

void compose_profile(struct page *page, const struct profile_result *profile) {
    if (page->medium != ON_TERMINAL && *describe_mishap(profile).text) {
        page_add_text(page, (struct block){BLOCK_WARNINGS, "mishaps"},
                      describe_mishap(profile).text);
    }
    page_add_text(page, (struct block){BLOCK_SENTENCE, "run"}, describe_run(profile).text);
    struct sentence waiting = describe_waiting(profile);
    if (*waiting.text) {
        page_add_text(page, (struct block){BLOCK_SENTENCE, "time"},
                      waiting.text + (*waiting.text == ' '));
    }
    page_add_text(page, (struct block){BLOCK_SENTENCE, "totals"},
                  describe_profile_totals(profile).text);
    page_add(page, (struct block){BLOCK_PARAGRAPHS, "heavy_frames",
                                  .texts = describe_heavy_frames(profile, &page->arena)});
    page_add(page, (struct block){BLOCK_FINDINGS, "findings",
                                  .findings = describe_findings(profile, &page->arena)});
    page_add_text(page, (struct block){BLOCK_LEGEND, "columns"},
                  explain_profile_columns(profile).text);
    page_add(page, (struct block){BLOCK_TABLES, "tables", 2});
    for (enum view view = 0; view < VIEW_COUNT; view++) {
        add_view(page, profile, view);
    }
    page_add(page, (struct block){BLOCK_TABLES, "calls", 2});
    add_call_table(page, profile);
    if (profile->worst_frame && page->medium != IN_REPORT) {
        add_worst_frame(page, profile->worst_frame);
    }
    page_add(page, (struct block){BLOCK_TABLES, "types", 2});
    add_field_tables(page, profile);
    page_add(page, (struct block){BLOCK_TABLES, "sharing", 2});
    add_sharing_tables(page, profile);
    page_add(page, (struct block){BLOCK_PARAGRAPHS, "coverage",
                                  .texts = describe_coverage(profile, &page->arena)});
}

void print_profile(const struct profile_result *profile) {
    struct page page = {ON_TERMINAL};
    compose_profile(&page, profile);
    write_on_terminal(&page);
}

void export_profile_markdown(const struct results *results) {
    assert(results->profile);
    struct page page = {IN_MARKDOWN};
    page_add_text(&page, (struct block){BLOCK_HEADING, .level = 1},
                  arena_format(&page.arena, "The cache misses of %s",
                               text_or(results->profile->program, "a program")));
    page_add(&page, (struct block){BLOCK_WARNINGS, .texts = results->warnings});
    compose_profile(&page, results->profile);
    write_markdown(&page);
}
