/* The rules of a verdict, on made-up samples. */
#include "support.h"
#include "verdict.h"

#include <stdlib.h>

/* Entry i takes ns[i], give or take `wobble` from process to process; 0 means skipped. */
static struct duel *judge(const double *ns, size_t count, double wobble) {
    struct duel *duel = must_allocate(1, sizeof *duel);
    duel->count = count;
    duel->processes = FEWEST_PROCESSES;
    for (size_t i = 0; i < count; i++) {
        struct entry *entry = &duel->entries[i];
        entry->status = ns[i] > 0 ? STATUS_OK : STATUS_SKIPPED;
        entry->schedule.rounds = 3;
        for (size_t process = 0; process < duel->processes; process++) {
            double drift = 1 + (double)process; /* which pairing must cancel */
            for (size_t round = 0; round < 3; round++) {
                double outlier = round == i % 3 && process == 0 && i == 0 ? 50 : 1;
                entry->samples[process].cpu_ns[round] =
                    ns[i] * drift * outlier * ((process + i) % 2 ? 1 + wobble : 1);
            }
        }
    }
    judge_duel(duel);
    return duel;
}

static size_t winner_of(const double *ns, size_t count, double wobble) {
    struct duel *duel = judge(ns, count, wobble);
    size_t winner = duel->winner;
    free(duel);
    return winner;
}

TEST(a_winner_must_clear_three_percent_against_every_rival) {
    assert_int_equal(winner_of((const double[]){103.5, 100, 200}, 3, 0), 1);
    assert_int_equal(winner_of((const double[]){102.5, 100, 200}, 3, 0), NO_ENTRY);
    assert_int_equal(winner_of((const double[]){110, 100}, 2, 0.01), 1);
    assert_int_equal(winner_of((const double[]){110, 100}, 2, 0.1), NO_ENTRY);
    assert_int_equal(winner_of((const double[]){0, 100}, 2, 0), NO_ENTRY);
}

TEST(contenders_are_those_not_shown_slower_and_the_baseline_is_one_that_ran) {
    struct duel *duel = judge((const double[]){0, 200, 101, 100}, 4, 0);
    assert_int_equal(duel->baseline, 1);
    assert_near(duel->entries[3].speedup.estimate, 2, 1e-9);
    assert_true(!duel->entries[0].contends && !duel->entries[1].contends);
    assert_true(duel->entries[2].contends && duel->entries[3].contends);
    free(duel);
}

TEST(orders_are_balanced_for_place_and_for_predecessor) {
    for (size_t count = 1; count <= 9; count++) {
        size_t stands[9][9] = {{0}};
        size_t follows[9][9] = {{0}};
        for (size_t turn = 2 * count; turn < 4 * count; turn++) {
            size_t order[9];
            balanced_order(5, turn, count, order);
            for (size_t place = 0; place < count; place++) {
                stands[order[place]][place]++;
                follows[order[place]][order[place ? place - 1 : 0]] += place > 0;
            }
        }
        for (size_t i = 0; i < count * count; i++) {
            assert_int_equal(stands[i / count][i % count], 2);
            assert_int_equal(follows[i / count][i % count], i / count == i % count ? 0 : 2);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_winner_must_clear_three_percent_against_every_rival),
        cmocka_unit_test(contenders_are_those_not_shown_slower_and_the_baseline_is_one_that_ran),
        cmocka_unit_test(orders_are_balanced_for_place_and_for_predecessor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
