/* What the commands that look at the machine, or play duels on it, set up from their options. */
#ifndef HARNESS_CLI_SESSION_H
#define HARNESS_CLI_SESSION_H

#include "cli/command.h"
#include "cli/options.h"
#include "patterns/trace/recording.h"
#include "race/plan/plan.h"

/* --- Brings into the catalog what --add and --toolchain ask for. */

/* Before the selection is made, which may name what they define. The plan has its environment, and
 * gets its toolchains. */
bool add_user_files(struct plan *plan, const struct options *options, struct failure *failure);

/* Builds our selected variants with the toolchains, and surveys the user's selected duels. */
bool prepare_selection(const struct plan *plan, const struct selection *selection,
                       bool uses_default_sizes, struct failure *failure);

/* Zero is valid. It must not move once it is open. */
struct session {
    /* Set one of these first, if at all. */
    const struct machine_summary *earlier; /* of the results that are being added to */
    bool needs_no_cache_sizes;

    struct environment environment;
    struct recording recording;
    struct plan plan;
};

/* A failure of either is the user's. Call session_close either way. */
bool session_open(struct session *session, const struct options *options, enum purpose purpose,
                  struct failure *failure);
/* The machine and the limits only, with a plan of no duels. */
bool session_open_machine(struct session *session, const struct options *options,
                          struct failure *failure);
void session_close(struct session *session);

/* Before anything is timed. */
bool start_timing(struct failure *failure);

/* For work that was cut short. */
enum exit_status status_when_aborted(void);

#endif
