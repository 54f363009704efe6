#include "profile/waiting.h"

#include "base/os/clock.h"

#define PATIENCE_SECONDS 2.0
#define WAITING_INTERVAL 0.01

static void tell_once(bool *was_told, const char *words) {
    if (!*was_told) {
        fprintf(stderr, "cacheduel: %s\n", words);
    }
    *was_told = true;
}

void attend_to_program(struct profiled_program *program) {
    static bool told_of_background, told_how_to_force;
    static double last_in_foreground;
    program_look_for_end(program);
    if (program->has_ended) {
        return;
    }
    last_in_foreground =
        program->child || last_in_foreground == 0 ? wall_seconds() : last_in_foreground;
    if (seconds_since_asked_to_stop() > PATIENCE_SECONDS) {
        tell_once(&told_how_to_force, "the program is still running. Press Ctrl-C again to end "
                                      "it, and keep the frames that it has finished.");
    } else if (program->last_sign_of_life - last_in_foreground > PATIENCE_SECONDS &&
               !program->roster->is_closed) {
        tell_once(&told_of_background, "the program has gone into the background, and is followed "
                                       "there. You can end it with Ctrl-C.");
    }
}

void wait_for_program(struct profiled_program *program) {
    while (!program->has_ended) {
        sleep_seconds(WAITING_INTERVAL);
        attend_to_program(program);
    }
}
