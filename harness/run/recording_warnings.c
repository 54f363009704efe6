#include "run/recording_warnings.h"

#include "input/recording.h"
#include "results/warning.h"

struct collector {
    text_list *warnings;
    struct arena *arena;
};

static void warn_if(bool condition, struct collector collector, struct warning warning) {
    if (condition) {
        add_if_new(collector.arena, collector.warnings,
                   arena_text(collector.arena, warning_message(&warning).text));
    }
}

static void warn_of_count(size_t count, struct collector collector, enum warning_code code) {
    warn_if(count > 0, collector, (struct warning){code, .count = (double)count});
}

void add_recording_warnings(text_list *warnings, const struct trial *trial, struct arena *arena) {
    const struct recording *recording = trial->recording;
    if (!recording) {
        return;
    }
    struct collector collector = {warnings, arena};
    const struct recording_doubts *doubts = &recording->doubts;
    warn_of_count(doubts->rows_without_position, collector, WARNING_ROWS_LEFT_OUT);
    warn_of_count(doubts->cut_off_line, collector, WARNING_CUT_OFF);
    warn_of_count(doubts->restart_line, collector, WARNING_FRAMES_RESTART);
    warn_of_count(doubts->thousands_line, collector, WARNING_THOUSANDS);
    warn_if(doubts->may_have_id_first, collector,
            warning_with_text(WARNING_ID_FIRST, option_to_swap_frame_and_id(recording).text));
    warn_if(doubts->times_split_frames, collector, (struct warning){WARNING_TIMES_SPLIT_FRAMES});
    struct message found[WORKLOAD_WARNING_LIMIT] = {{{0}}};
    if (trial->workload->warn_of_recording) {
        trial->workload->warn_of_recording(trial, found);
    }
    for (size_t i = 0; i < WORKLOAD_WARNING_LIMIT; i++) {
        warn_if(*found[i].text, collector, warning_with_text(WARNING_FROM_WORKLOAD, found[i].text));
    }
}
