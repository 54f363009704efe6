#include "profile/profile_warnings.h"

#include "platform/files.h"

#include <math.h>

/* The name of a source file that is newer than every module, or NULL. */
static const char *find_changed_source(const struct simulator *simulator) {
    double built = -INFINITY;
    FOR_EACH(module, simulator->code.modules) {
        built = fmax(built, isnan(module->change_time) ? INFINITY : module->change_time);
    }
    FOR_EACH(group, simulator->tallies.groups[BY_FUNCTION]) {
        const struct code_place *place = (*group)->example.place;
        if (place->path && !place->is_library && file_change_time(place->path) > built) {
            return place->file;
        }
    }
    return NULL;
}

warning_list find_profile_warnings(const struct profile_result *profile,
                                   const struct simulator *simulator,
                                   const struct event_channel *channel, struct arena *arena) {
    warning_list found = {0};
    const char *program = text_or(profile->program, "the program");
    if (channel->saw_other_process) {
        *LIST_APPEND(arena, found) =
            warning_with_text(WARNING_OTHER_PROCESSES, simulator->code.modules.items->name);
    }
    if (channel->saw_other_version) {
        *LIST_APPEND(arena, found) = warning_with_text(WARNING_OTHER_RUNTIME, program);
    }
    if (channel->saw_too_many_threads || simulator->cores.count == CORE_LIMIT) {
        *LIST_APPEND(arena, found) = warning_with_text(WARNING_MANY_THREADS, program);
    }
    bool may_be_optimized = false;
    FOR_EACH(module, simulator->code.modules) {
        may_be_optimized |= !module->debug || was_optimized(module->debug);
        if (!module->debug) {
            *LIST_APPEND(arena, found) = warning_with_text(WARNING_STRIPPED, module->name);
        }
    }
    if (!may_be_optimized) {
        *LIST_APPEND(arena, found) = warning_with_text(WARNING_NOT_OPTIMIZED, program);
    }
    if (profile->untraced.function_count > 0) {
        struct warning warning = warning_with_text(WARNING_UNTRACED_CODE, program);
        warning.count = (double)profile->untraced.function_count;
        *LIST_APPEND(arena, found) = warning;
    }
    const char *changed = find_changed_source(simulator);
    if (changed) {
        *LIST_APPEND(arena, found) = warning_with_text(WARNING_STALE_BUILD, changed);
    }
    return found;
}
