/* The stream of a traced module that this process has loaded. A process has one, which follows the
 * thread that opened it. */
#ifndef HARNESS_CACHE_LOCAL_TRACE_H
#define HARNESS_CACHE_LOCAL_TRACE_H

#include "base/os/module.h"
#include "cache/stream.h"

bool is_traced_module(const struct module *module);

/* `visit` gets every touch, some time after it has happened. */
void local_trace_open(touch_visitor visit, void *context);
/* The module whose code is to be traced from now on, or NULL for none. */
void local_trace_follow(const struct module *module);
/* Visits all that has happened so far. */
void local_trace_drain(void);

/* Whether it is at work, so that what is allocated now is its own or its visitor's. */
bool local_trace_is_busy(void);

/* Since the last call. */
struct instruction_counts local_trace_take_counts(void);

#endif
