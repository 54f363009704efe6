/* What a profile counts, and in which rows. */
#include "base/random.h"
#include "profile/tallies.h"
#include "support.h"

static struct arena arena;

static const struct code_place places[] = {{"move", "main", .file = "a.c", .line = 1},
                                           {"move", "main", .file = "a.c", .line = 2},
                                           {"move", "main", .file = "b.c", .line = 1}};
static const struct origin heap = {MEMORY_HEAP, "units"};

enum { KEYS = 3 * 2 * 2 * 2 * 2 };

static struct tally_key key_number(size_t number) {
    return (struct tally_key){{&places[number / 16], number & 8 ? "physics" : NULL, &heap},
                              number >> 2 & 1,
                              number >> 1 & 1,
                              number & 1};
}

static struct tally *tally_number(struct tallies *tallies, size_t number) {
    struct tally_key key = key_number(number);
    struct tally *tally = tally_for(tallies, &key);
    open_tally(tallies, tally);
    return tally;
}

TEST(totals_are_the_sums_over_the_counted_frames) {
    struct tallies tallies = {.arena = &arena};
    struct random random = random_stream(1, "tallies");
    uint64_t expected[KEYS][COUNT_KINDS] = {{0}};
    for (size_t frame = 0; frame < 30; frame++) {
        bool is_counted = frame % 3 != 0;
        for (size_t i = 0; i < 60; i++) {
            size_t key = random_below(&random, KEYS);
            size_t kind = random_below(&random, COUNT_KINDS);
            tally_number(&tallies, key)->now[kind] += i;
            expected[key][kind] += is_counted ? i : 0;
        }
        tallies_end_frame(&tallies, is_counted, (uint64_t[COUNT_KINDS]){0});
    }
    assert_int_equal(tallies.counted_frames, 20);
    for (size_t key = 0; key < KEYS; key++) {
        assert_memory_equal(tally_number(&tallies, key)->total, expected[key], sizeof *expected);
    }
    tallies_free(&tallies);
}

TEST(each_table_has_every_tally_in_one_of_its_rows) {
    struct tallies tallies = {.arena = &arena};
    for (size_t i = 0; i < (size_t)2 * KEYS; i++) {
        tally_number(&tallies, i % KEYS);
    }
    const size_t rows[GROUP_KINDS] = {
        [BY_FUNCTION] = 2, [BY_SYMBOL] = 1, [BY_LINE] = 3,   [BY_ZONE] = 2,
        [BY_ORIGIN] = 1,   [BY_TYPE] = 1,   [BY_FAMILY] = 1, [BY_PROGRAM] = 1};
    for (size_t kind = 0; kind < GROUP_KINDS; kind++) {
        size_t count = 0;
        FOR_EACH(group, tallies.groups[kind]) {
            count += (*group)->tallies.count;
        }
        assert_int_equal(tallies.groups[kind].count, rows[kind]);
        assert_int_equal(count, KEYS);
    }
    tallies_free(&tallies);
}

static void touch_lines(struct tallies *tallies, size_t number, uint32_t first, uint32_t count) {
    struct line_sketch *sketch = sketch_of(tallies, tally_number(tallies, number));
    for (uint32_t line = first; sketch && line < first + count; line++) {
        sketch_add(sketch, sketch_mark_of(line));
    }
}

TEST(a_working_set_is_an_average_of_the_frames_and_counts_a_shared_line_once) {
    struct tallies tallies = {.arena = &arena};
    for (uint32_t frame = 0; frame <= 102; frame++) {
        touch_lines(&tallies, 0, 10000 * frame, frame == 0 ? 9000 : frame <= 51 ? 1000 : 3000);
        touch_lines(&tallies, 16, 10000 * frame + 500, 500);
        if (frame == 3) {
            touch_lines(&tallies, 32, 10000 * frame + 5000, 2040);
        }
        tallies_end_frame(&tallies, frame > 0, (uint64_t[COUNT_KINDS]){0});
    }
    const struct group *program = tallies.groups[BY_PROGRAM].items[0];
    const struct group *rare = tallies.groups[BY_LINE].items[2];
    assert_near(program->sampled_lines / tallies.sampled_frames, 2020, 100);
    assert_near(rare->sampled_lines / tallies.sampled_frames, 20, 1);
    tallies_free(&tallies);
}

TEST(fights_are_told_apart_by_their_sides) {
    struct tallies tallies = {.arena = &arena};
    const struct tally *tally = tally_number(&tallies, 0);
    const struct fighter one = {tally, 1}, other = {tally, 2};
    for (size_t frame = 0; frame < 3; frame++) {
        fight_tally_for(&tallies, one, other)->now[FALSE_MISSES] += 3;
        fight_tally_for(&tallies, other, one)->now[FALSE_LINES] += 5;
        tallies_end_frame(&tallies, frame > 0, (uint64_t[COUNT_KINDS]){0});
    }
    assert_int_equal(tallies.fights.count, 2);
    assert_memory_equal(tallies.fights.items[0]->total, ((uint64_t[]){6, 0, 0}), 24);
    assert_memory_equal(tallies.fights.items[1]->total, ((uint64_t[]){0, 0, 10}), 24);
    tallies_free(&tallies);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(totals_are_the_sums_over_the_counted_frames),
        cmocka_unit_test(each_table_has_every_tally_in_one_of_its_rows),
        cmocka_unit_test(a_working_set_is_an_average_of_the_frames_and_counts_a_shared_line_once),
        cmocka_unit_test(fights_are_told_apart_by_their_sides),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
