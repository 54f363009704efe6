/* cacheduel check: verifies variants and times nothing. */
#include "cli/session.h"
#include "race/catalog/catalog.h"
#include "race/verify/verify.h"
#include "race/words/progress.h"

/* One build of a variant, over all the trials of its pattern. */
struct tally {
    const struct cd_variant *variant;
    size_t passed, unverified, skipped; /* the second are among the first */
    bool failed;
    struct word nan_answer;
    const char *reason; /* of the failure, or else of the last skip */
};

typedef LIST_OF(struct tally) tally_list;

static struct tally *tally_of(tally_list *tallies, const struct cd_variant *variant,
                              struct arena *arena) {
    FOR_EACH(tally, *tallies) {
        if (tally->variant == variant) {
            return tally;
        }
    }
    struct tally *added = LIST_APPEND(arena, *tallies);
    added->variant = variant;
    return added;
}

static void tally_duel(tally_list *tallies, const struct duel *duel, struct arena *arena) {
    FOR_EACH(entry, duel->entries) {
        struct tally *tally = tally_of(tallies, entry->variant, arena);
        enum status status = entry->result->status;
        if (status != STATUS_OK && !tally->failed) {
            tally->reason = arena_text(arena, reason_to_print(entry->result));
        }
        tally->passed += status == STATUS_OK;
        tally->unverified += entry->result->unverified;
        tally->nan_answer = *entry->nan_answer.text ? entry->nan_answer : tally->nan_answer;
        tally->skipped += status == STATUS_SKIPPED;
        tally->failed |= status == STATUS_FAILED;
    }
}

/* Returns how many failed. */
static size_t print_tallies(const struct workload *workload, const tally_list *tallies) {
    size_t failed = 0;
    printf("%s\n", workload->name);
    FOR_EACH(tally, *tallies) {
        const struct cd_variant *variant = tally->variant;
        printf("  %-30s ",
               builds_of(variant).count > 1 && !toolchain_of(variant)
                   ? format_word("%s (%s)", variant->name, isa_name(variant->cpu_features)).text
                   : name_of_build(variant).text);
        if (tally->failed) {
            printf("failed: %s\n", tally->reason);
        } else if (tally->passed == 0) {
            printf("skipped: %s\n", tally->reason);
        } else {
            bool is_unverified = tally->unverified == tally->passed;
            struct sentence lack = {{0}};
            SAY(&lack,
                *tally->nan_answer.text ? "only NaN in the answer '%s'" : "no answers to compare%s",
                tally->nan_answer.text);
            printf("%s%s in %zu trial%s", is_unverified ? "unverified: " : "ok",
                   is_unverified ? lack.text : "", tally->passed, tally->passed == 1 ? "" : "s");
            if (tally->unverified > 0 && !is_unverified) {
                printf(", of which %zu had %s", tally->unverified, lack.text);
            }
            if (tally->skipped > 0) {
                printf("; left out of %zu: %s", tally->skipped, tally->reason);
            }
            putchar('\n');
        }
        failed += tally->failed;
    }
    fflush(stdout);
    return failed;
}

static enum exit_status check_plan(const struct plan *plan, struct failure *failure) {
    struct skip_list skip_list = {0};
    struct arena arena = {0};
    tally_list tallies = {0};
    struct progress progress = progress_start(plan, 0);
    size_t failed = 0;
    bool going = true;
    for (size_t i = 0; going && i < plan->count; i++) {
        const struct planned_duel *planned = plan_at(plan, i);
        struct duel *duel = duel_create(plan, &planned->trial, &planned->variants);
        duel->frames_to_verify = planned->frames;
        if (progress.rewrites_line) {
            progress_show(&progress, i);
        }
        going = check_duel(duel, &skip_list, failure);
        progress_clear(&progress);
        tally_duel(&tallies, duel, &arena);
        duel_free(duel);
        if (going && (i + 1 == plan->count ||
                      plan_at(plan, i + 1)->trial.workload != planned->trial.workload)) {
            failed += print_tallies(planned->trial.workload, &tallies);
            struct warning warning;
            if (leaves_thread_safety_unchecked(plan, planned->trial.workload, &warning)) {
                printf("  Warning: %s.\n", warning_message(&warning).text);
            }
            tallies.count = 0;
        }
    }
    arena_free(&arena);
    skip_list_free(&skip_list);
    if (!going) {
        return status_when_aborted();
    }
    describe_failure(failure, "%zu variant%s failed", failed, failed == 1 ? "" : "s");
    return failed ? EXIT_FAULT : EXIT_DONE;
}

static enum exit_status check(struct options *options, struct failure *failure) {
    struct session session = {.needs_no_cache_sizes = true};
    enum exit_status status = EXIT_USAGE;
    if (session_open(&session, options, FOR_CHECKING, failure)) {
        catch_interrupts();
        status = check_plan(&session.plan, failure);
    }
    session_close(&session);
    return status;
}

const struct command check_command = {
    "check",
    {.group = GROUP_RACING,
     .usage = "[PATTERN...] [OPTION...]",
     .summary = "Verify that the variants give the same answers, without timing them",
     .details =
         "It tries small, odd and extreme inputs that a run does not. If you name no pattern, "
         "cacheduel takes all patterns, or with --add the patterns that the added files belong to.",
     .example = "cacheduel check --add my_index.c",
     .page = "your-variant.md"},
    INPUT_OPTIONS | MACHINE_OPTIONS | ONLY(OPTION_FRAME_LIMIT) | ONLY(OPTION_FRAMES),
    check,
};
