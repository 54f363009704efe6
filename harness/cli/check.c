/* cacheduel check: verifies variants and times nothing. */
#include "progress.h"
#include "referee.h"
#include "session.h"

#include <stdlib.h>

/* One build of a variant, over all the trials of its pattern. */
struct standing {
    const struct cd_variant *variant;
    size_t passed, skipped;
    bool failed;
    struct failure reason; /* of the failure, or else of the last skip */
};

struct standings {
    struct standing items[ENTRY_LIMIT];
    size_t count;
};

static void record(struct standings *standings, const struct duel *duel) {
    for (const struct entry *entry = duel->entries; entry < duel->entries + duel->count; entry++) {
        struct standing *standing = standings->items;
        while (standing < standings->items + standings->count &&
               standing->variant != entry->variant) {
            standing++;
        }
        if (standing == standings->items + standings->count) {
            standings->items[standings->count++] = (struct standing){.variant = entry->variant};
        }
        if (entry->status != STATUS_OK && !standing->failed) {
            standing->reason = entry->reason;
        }
        standing->passed += entry->status == STATUS_OK;
        standing->skipped += entry->status == STATUS_SKIPPED;
        standing->failed |= entry->status == STATUS_FAILED;
    }
}

/* Returns how many failed. */
static size_t print_standings(const struct workload *workload, const struct standings *standings) {
    size_t failed = 0;
    printf("%s\n", workload->name);
    for (const struct standing *standing = standings->items;
         standing < standings->items + standings->count; standing++) {
        char name[128] = "";
        text_append(name, sizeof name, "%s", standing->variant->name);
        if (builds_of(standing->variant).count > 1) {
            text_append(name, sizeof name, " (%s)", isa_name(standing->variant->cpu_features));
        }
        printf("  %-30s ", name);
        if (standing->failed) {
            printf("failed: %s\n", standing->reason.message);
        } else if (standing->passed == 0) {
            printf("skipped: %s\n", standing->reason.message);
        } else {
            printf("ok in %zu trial%s", standing->passed, standing->passed == 1 ? "" : "s");
            if (standing->skipped > 0) {
                printf("; left out of %zu: %s", standing->skipped, standing->reason.message);
            }
            putchar('\n');
        }
        failed += standing->failed;
    }
    fflush(stdout);
    return failed;
}

static enum exit_status check_plan(const struct session *session, struct failure *failure) {
    const struct plan *plan = &session->plan;
    struct referee referee = {.rig = &session->rig};
    struct standings *standings = must_allocate(1, sizeof *standings);
    struct progress progress = progress_start(plan, 0);
    size_t failed = 0;
    bool going = true;
    for (size_t i = 0; going && i < plan->count; i++) {
        const struct fixture *fixture = plan_at(plan, i);
        struct duel *duel = duel_create(&session->rig, &fixture->trial, &fixture->variants, 0);
        if (progress.rewrites_line) {
            progress_show(&progress, i);
        }
        going = referee_check(&referee, duel, failure);
        progress_clear(&progress);
        record(standings, duel);
        free(duel);
        if (going && (i + 1 == plan->count ||
                      plan_at(plan, i + 1)->trial.workload != fixture->trial.workload)) {
            failed += print_standings(fixture->trial.workload, standings);
            standings->count = 0;
        }
    }
    free(standings);
    referee_free(&referee);
    if (!going) {
        return status_when_aborted();
    }
    describe_failure(failure, "%zu variant%s failed", failed, failed == 1 ? "" : "s");
    return failed ? EXIT_FAULT : EXIT_DONE;
}

static enum exit_status check(struct options *options, struct failure *failure) {
    struct session session;
    enum exit_status status = EXIT_USAGE;
    if (session_open(&session, options, FOR_CHECKING, failure)) {
        catch_interrupts();
        status = check_plan(&session, failure);
    }
    session_close(&session);
    return status;
}

const struct command check_command = {
    "check", "[PATTERN...] [OPTION...]", "Verify variants against the reference, and time nothing",
    INPUT_OPTIONS | MACHINE_OPTIONS | ONLY(OPTION_FRAME_LIMIT), check};
