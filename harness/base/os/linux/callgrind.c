#include "base/os/callgrind.h"

#include "base/os/files.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

void callgrind_start_line(struct command_line *line, const char *folder) {
    unsetenv("DEBUGINFOD_URLS"); /* or Valgrind sends the build ids of the user's code there */
    /* The user's own options for Valgrind are for other work. */
    command_line_add_words(line, "valgrind --command-line-only=yes --tool=callgrind --vgdb=no "
                                 "--read-inline-info=no --instr-atstart=no --collect-atstart=no "
                                 "--branch-sim=yes --collect-bus=yes --dump-line=no");
    char option[2 * PATH_SIZE] = "--callgrind-out-file=";
    for (; *folder; folder++) {
        text_append(option, sizeof option, *folder == '%' ? "%c%%" : "%c", *folder);
    }
    text_append(option, sizeof option, "/%%p");
    command_line_add(line, option);
}

void callgrind_set_simulating(bool simulates) {
    if (simulates) {
        CALLGRIND_START_INSTRUMENTATION;
    } else {
        CALLGRIND_STOP_INSTRUMENTATION;
    }
}

void callgrind_toggle_counting(void) {
    CALLGRIND_TOGGLE_COLLECT;
}

/* Each is the rest of a line: the names of the events, and their totals without trailing zeros. */
static void add_totals(struct instruction_counts *counts, char *names, char *totals) {
    names = text_split(&names, '\n');
    totals = text_split(&totals, '\n');
    while (names && totals) {
        const char *name = text_split(&names, ' ');
        uint64_t total = strtoull(text_split(&totals, ' '), NULL, 10);
        counts->instructions += text_equal(name, "Ir") ? total : 0;
        counts->mispredictions += text_equal(name, "Bcm") || text_equal(name, "Bim") ? total : 0;
        counts->atomics += text_equal(name, "Ge") ? total : 0;
    }
}

struct instruction_counts callgrind_take_counts(const char *folder) {
    static const char events[] = "\nevents: ";
    static const char totals[] = "\ntotals: ";
    CALLGRIND_DUMP_STATS;
    callgrind_set_simulating(false);
    struct path path = {{0}};
    SAY(&path, "%s/%d.1", folder, (int)getpid());
    size_t size = 0;
    char *dump = file_read(path.text, &size, &(struct failure){{0}});
    char *names = dump ? strstr(dump, events) : NULL;
    char *numbers = names ? strstr(names, totals) : NULL;
    struct instruction_counts counts = {0};
    if (numbers) {
        add_totals(&counts, names + strlen(events), numbers + strlen(totals));
    }
    free(dump);
    return counts;
}
