/* What the commands that play duels set up from their options. */
#ifndef HARNESS_SESSION_H
#define HARNESS_SESSION_H

#include "command.h"
#include "compiler.h"
#include "plan.h"
#include "trace.h"

struct session {
    struct rig rig;
    struct recipe recipe;
    struct trace trace;
    struct plan plan;
};

/* A failure is the user's. Call session_close either way. */
bool session_open(struct session *session, const struct options *options, enum purpose purpose,
                  struct failure *failure);
void session_close(struct session *session);

/* Before anything is timed. */
bool start_timing(struct failure *failure);

/* For work that was cut short. */
enum exit_status status_when_aborted(void);

#endif
