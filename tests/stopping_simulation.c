/* Runs the real stopping rule on races between equals, whose noise is drawn from recorded duels.
 * Usage: stopping-simulation NOISE_FILE RACES. Each line of the file is one duel: for each process,
 * the logarithm of one entry's time over another's. It prints the number of false winners. */
#include "base/os/files.h"
#include "base/random.h"
#include "base/storage.h"
#include "base/text.h"
#include "race/judge/stopping.h"
#include "race/judge/verdict.h"

#include <math.h>
#include <stdlib.h>

/* Noise is drawn in runs of processes, which keeps the drift that it has. */
enum { RUN_LENGTH = 4 };

typedef LIST_OF(number_list) noise_list;

/* With each line's mean taken off, and its variance kept. */
static noise_list parse_noise(char *text, struct arena *arena) {
    noise_list lines = {0};
    for (char *line; (line = text_split(&text, '\n'));) {
        number_list logs = {0};
        double value = 0;
        while (parse_number(text_or(text_split(&line, ' '), ""), &value)) {
            *LIST_APPEND(arena, logs) = value;
        }
        if (logs.count >= RUN_LENGTH) {
            double mean = mean_of(logs.items, logs.count);
            FOR_EACH(item, logs) {
                *item = (*item - mean) * sqrt((double)logs.count / (double)(logs.count - 1));
            }
            *LIST_APPEND(arena, lines) = logs;
        }
    }
    return lines;
}

static void add_process(struct duel_result *duel, double log_ratio, struct arena *arena) {
    for (size_t i = 0; i < duel->entries.count; i++) {
        struct process_samples *samples = LIST_APPEND(arena, duel->entries.items[i].samples);
        *LIST_APPEND(arena, samples->cpu_ns) = exp((double)i * log_ratio);
    }
    duel->processes++;
}

/* With all the time in the world, which gives noise the most chances. */
static bool race_has_winner(const number_list *noise, struct random *random) {
    struct arena arena = {0};
    struct duel_result duel = blank_duel();
    duel.clock = TIMED_BY_CPU;
    *LIST_APPEND(&arena, duel.entries) = blank_entry();
    *LIST_APPEND(&arena, duel.entries) = blank_entry();
    size_t first = 0;
    double sign = 1;
    while (entries_to_time(&duel, (struct stopping_rule){.has_time_for_contenders = true})) {
        if (duel.processes % RUN_LENGTH == 0) {
            first = random_below(random, noise->count);
            sign = random_chance(random, 0.5) ? 1 : -1;
        }
        add_process(&duel,
                    sign * noise->items[(first + duel.processes % RUN_LENGTH) % noise->count],
                    &arena);
    }
    judge_duel(&duel, 0, &arena);
    bool has_winner = duel.contenders.count == 1;
    arena_free(&arena);
    return has_winner;
}

int main(int argc, char **argv) {
    struct failure failure = {"it takes a file of noise and a number of races"};
    double races = 0;
    size_t size = 0;
    char *text =
        argc == 3 && parse_count(argv[2], &races) ? file_read(argv[1], &size, &failure) : NULL;
    struct arena arena = {0};
    noise_list noise = parse_noise(text, &arena);
    free(text);
    if (noise.count == 0) {
        fprintf(stderr, "stopping-simulation: %s\n", failure.text);
        return 1;
    }
    struct random random = random_stream(1, "races");
    size_t winners = 0;
    for (size_t race = 0; race < (size_t)races; race++) {
        winners += race_has_winner(&noise.items[race % noise.count], &random);
    }
    printf("%zu\n", winners);
    arena_free(&arena);
    return 0;
}
