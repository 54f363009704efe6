#include "race/words/pages.h"

#include "present/terminal.h"
#include "race/machine/build.h"
#include "race/words/cause_text.h"
#include "race/words/command_text.h"
#include "race/words/sweep_text.h"
#include "race/words/tables.h"
#include "race/words/verdict_text.h"

#include <assert.h>

static void add_timings(struct page *page, const struct duel_result *duel) {
    (duel->commands ? add_command_table : add_timing_tables)(page, duel);
    struct block verdicts = {BLOCK_PARAGRAPHS};
    *LIST_APPEND(&page->arena, verdicts.texts) =
        arena_text(&page->arena, text_or(advise_on_cures(duel).text, duel_verdict(duel).text));
    text_list toolchains = describe_toolchains(duel, &page->arena);
    FOR_EACH(sentence, toolchains) {
        *LIST_APPEND(&page->arena, verdicts.texts) = *sentence;
    }
    page_add(page, verdicts);
}

static void add_causes(struct page *page, const struct probe_result *probe,
                       const struct duel_result *analyzed) {
    struct arena *arena = &page->arena;
    cause_text_list causes = describe_causes(probe, analyzed, arena);
    text_list texts = {0}, blamed = {0};
    FOR_EACH(cause, causes) {
        *LIST_APPEND(arena, texts) = cause->sentence;
        FOR_EACH(line, cause->lines) {
            size_t known = blamed.count;
            if (add_if_new(arena, &blamed, line->place) == known) {
                *LIST_APPEND(arena, texts) =
                    arena_format(arena, "    %s, %s%s%s", line->place, line->share,
                                 line->text ? ":  " : "", text_or(line->text, ""));
            }
        }
    }
    page_add(page, (struct block){BLOCK_PARAGRAPHS, .texts = texts});
}

static void add_conclusions(struct page *page, const struct results *results, bool with_sweeps) {
    assert(results->has_conclusions);
    for (size_t i = 0; with_sweeps && i < results->sweeps.count; i++) {
        struct sweep_text text = describe_sweep(&results->sweeps.items[i], results, &page->arena);
        page_add_text(page, (struct block){BLOCK_LIST, .level = 3}, text.title.text);
        FOR_EACH(sentence, text.sentences) {
            *LIST_APPEND(&page->arena, page->blocks.items[page->blocks.count - 1].texts) =
                *sentence;
        }
    }
    FOR_EACH(budget, results->budgets) {
        add_budget_table(page, budget, results);
    }
}

static void print_page(struct page *page) {
    bool is_empty = page->blocks.count == 0;
    write_on_terminal(page);
    fputs(is_empty ? "" : "\n", stdout);
    fflush(stdout);
}

void print_timings(const struct duel_result *duel) {
    struct page page = {ON_TERMINAL};
    add_timings(&page, duel);
    page_add(&page, (struct block){BLOCK_WARNINGS, .texts = duel->warnings});
    if (!build_is_fit_for_timing() && !duel->commands) {
        page_add_text(&page, (struct block){BLOCK_WARNINGS},
                      "these figures come from a debug or sanitizer build");
    }
    print_page(&page);
}

void print_misses(const struct probe_result *probe, const struct duel_result *analyzed) {
    struct page page = {ON_TERMINAL};
    add_miss_tables(&page, analyzed);
    add_causes(&page, probe, analyzed);
    print_page(&page);
}

void print_miss_legend(void) {
    print_wrapped("Of the L1 misses, scattered ones cannot be prefetched, chained ones each wait "
                  "for the one before, and conflict misses would not happen in a fully associative "
                  "cache. Line use is the share of the fetched bytes that is used. Instructions "
                  "and mispredicts are for each item.",
                  0);
}

void print_probe(const struct probe_result *probe) {
    struct page page = {ON_TERMINAL};
    add_probe_table(&page, probe);
    print_page(&page);
}

void print_conclusions(const struct results *results, bool with_sweeps) {
    struct page page = {ON_TERMINAL};
    add_conclusions(&page, results, with_sweeps);
    print_page(&page);
}

void export_markdown(const struct results *results) {
    struct page page = {IN_MARKDOWN};
    page_add_text(&page, (struct block){BLOCK_HEADING, .level = 1},
                  arena_format(&page.arena, "cacheduel on %s",
                               text_or(results->machine.cpu, "an unknown processor")));
    if (!has_only_commands(results)) {
        page_add_text(&page, (struct block){BLOCK_PARAGRAPHS},
                      arena_format(&page.arena, "Built by %s with %s.",
                                   text_or(results->build.compiler, ""),
                                   text_or(results->build.flags, "")));
    }
    page_add(&page, (struct block){BLOCK_WARNINGS, .texts = results->warnings});
    add_conclusions(&page, results, true);
    FOR_EACH(duel, results->duels) {
        write_markdown(&page); /* piece by piece, since a file may have 50,000 duels */
        page_add_text(&page, (struct block){BLOCK_HEADING, .level = 2}, duel_title(duel).text);
        if (duel->clock != NOT_TIMED || duel->commands || count_timed_entries(duel) > 0) {
            add_timings(&page, duel);
        }
        page_add(&page, (struct block){BLOCK_WARNINGS, .texts = duel->warnings});
        if (duel->cache_model) {
            add_miss_tables(&page, duel);
        }
    }
    if (results->probe) {
        add_probe_table(&page, results->probe);
    }
    write_markdown(&page);
}
