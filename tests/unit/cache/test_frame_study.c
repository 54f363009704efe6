/* The cache model against what theory says of simple patterns. */
#include "base/random.h"
#include "cache/frame_study.h"
#include "cache/lru.h"
#include "support.h"

#include <stdlib.h>

#define KIB ((size_t)1024)

static const struct geometry usual = {
    {{1, 64, 8, 64}, {2, 512, 8, 64}, {3, 2048, 16, 64}}, 3, {0, 16, 4, 4096}};
/* 48 KiB in 12 ways, 320 KiB in 320 sets, and 1.5 MiB in lines of twice the length. */
static const struct geometry odd = {
    {{1, 64, 12, 64}, {2, 320, 16, 64}, {3, 1117, 11, 128}}, 3, {0, 1, 48, 16384}};

static struct miss_totals totals;
static struct frame_study *study;

#define assert_within_1_percent(value, expected)                                                   \
    assert_near((double)(value), (double)(expected), (double)(expected) / 100)

static void start(const struct geometry *geometry) {
    study = study_create(geometry, &totals);
    study_begin_frame(study);
}

static void count_from_here(void) {
    study_start_counting(study);
    study_begin_frame(study);
}

static void play(void *context, struct touch *touch) {
    struct touch copy = *touch;
    copy.loaded = *(const uint64_t *)context;
    study_touch(study, &copy, 0);
}

static struct trace_site site;

static void load_pointer(size_t address, uint64_t pointer) {
    visit_range(&site, (struct traced_access){1}, address, 8, play, &pointer);
}

static void touch(size_t address, uint32_t bytes) {
    visit_range(&site, (struct traced_access){1}, address, bytes, play, &(uint64_t){0});
}

static void prefetch(size_t address) {
    study_touch(study, &(struct touch){address, .site = &site}, 0);
}

static void walk(size_t count, size_t stride, uint32_t bytes) {
    for (size_t i = 0; i < count; i++) {
        touch(i * stride, bytes);
    }
}

static void walk_twice(const struct geometry *geometry, size_t count, size_t stride,
                       uint32_t bytes) {
    start(geometry);
    walk(count, stride, bytes);
    count_from_here();
    walk(count, stride, bytes);
    study_finish(study);
}

static double utilization(size_t line_bytes) {
    return (double)totals.used_bytes / (double)(totals.visits * line_bytes);
}

TEST(a_first_pass_is_all_compulsory_and_streamed) {
    start(&usual);
    walk(128 * KIB, 8, 8);
    study_finish(study);
    for (size_t level = 0; level < 3; level++) {
        assert_int_equal(totals.levels[level].misses, 16 * KIB);
        assert_int_equal(totals.levels[level].by_cause[COMPULSORY], 16 * KIB);
        assert_within_1_percent(totals.levels[level].by_pattern[STREAMED], 16 * KIB);
    }
    assert_int_equal(totals.tlb_misses, 256);
    assert_within_1_percent(utilization(64), 1);
}

TEST(a_sequential_pass_misses_once_a_line_in_each_level_that_is_too_small) {
    walk_twice(&usual, 128 * KIB, 8, 8);
    assert_int_equal(totals.levels[0].by_cause[CAPACITY], 16 * KIB);
    assert_int_equal(totals.levels[1].by_cause[CAPACITY], 16 * KIB);
    assert_int_equal(totals.levels[2].misses, 0);
    assert_int_equal(profile_working_set_lines(&totals), 16 * KIB);

    walk_twice(&odd, 512 * KIB, 8, 8);
    assert_int_equal(totals.levels[1].misses, 64 * KIB);
    assert_int_equal(totals.levels[2].by_cause[CAPACITY], 32 * KIB);
    assert_int_equal(totals.tlb_misses, 256);
}

TEST(a_stride_misses_on_every_access_and_is_streamed_up_to_2_kib) {
    walk_twice(&usual, 10000, 320, 4);
    assert_int_equal(totals.levels[0].misses, 10000);
    assert_within_1_percent(totals.levels[0].by_pattern[STREAMED], 10000);
    assert_within_1_percent(utilization(64), 4 / 64.0);

    walk_twice(&usual, 10000, 4160, 4);
    assert_int_equal(totals.levels[0].by_pattern[UNFORESEEN], 10000);
    assert_int_equal(totals.tlb_misses, 10000);
}

TEST(many_streams_and_descending_ones_are_followed) {
    start(&usual);
    for (size_t line = 4000; line-- > 0;) {
        for (size_t array = 0; array < 12; array++) {
            touch((array * 5005 + line) * 64, 64);
        }
    }
    study_finish(study);
    assert_within_1_percent(totals.levels[0].by_pattern[STREAMED], 48000);
}

TEST(a_random_cycle_misses_like_a_pass_but_is_scattered) {
    enum { LINES = 20000 };
    static uint32_t order[LINES];
    random_permutation(&(struct random){1}, order, LINES);
    start(&usual);
    for (size_t lap = 0; lap < 2; lap++) {
        count_from_here();
        for (size_t i = 0; i < LINES; i++) {
            touch((size_t)order[i] * 64, 8);
        }
    }
    study_finish(study);
    assert_int_equal(totals.levels[1].by_cause[CAPACITY], LINES);
    assert_within_1_percent(totals.levels[0].by_pattern[UNFORESEEN], LINES);
    assert_int_equal(totals.levels[2].misses, 0);
    assert_int_equal(curve_misses_at(&totals.curve, 16 * KIB), LINES);
    assert_int_equal(curve_misses_at(&totals.curve, 32 * KIB), 0);
}

/* Visits lines in random order. Of every `chain_length` in a row, each points to the next. */
static void follow_pointers(size_t lines, size_t chain_length) {
    uint32_t *order = calloc(lines, sizeof *order);
    random_permutation(&(struct random){3}, order, lines);
    start(&usual);
    for (size_t i = 0; i < lines; i++) {
        load_pointer((size_t)order[i] * 64, (i + 1) % chain_length ? (size_t)order[i + 1] * 64 : 0);
    }
    study_finish(study);
    free(order);
}

TEST(the_misses_of_a_list_are_chained_and_those_of_an_object_and_its_part_are_not) {
    enum { LINES = 100000 };
    follow_pointers(LINES, LINES);
    assert_int_equal(totals.accesses, LINES);
    assert_within_1_percent(totals.levels[2].by_pattern[CHAINED], LINES);

    follow_pointers(LINES, 2);
    assert_within_1_percent(totals.levels[2].by_pattern[UNFORESEEN], LINES);

    follow_pointers(LINES, 4);
    assert_within_1_percent(totals.levels[2].by_pattern[CHAINED], LINES / 2.0);
}

TEST(uniform_random_accesses_hit_as_often_as_the_cache_is_large) {
    enum { LINES = 8192, ACCESSES = 300000 };
    struct random random = {2};
    start(&usual);
    for (size_t lap = 0; lap < 2; lap++) {
        count_from_here();
        for (size_t i = 0; i < ACCESSES; i++) {
            touch(random_below(&random, LINES) * 64, 4);
        }
    }
    study_finish(study);
    assert_within_1_percent(totals.levels[0].misses, ACCESSES * (1 - 512.0 / LINES));
    assert_within_1_percent(totals.levels[1].misses, ACCESSES / 2.0);
    for (size_t lines = 64; lines < LINES; lines *= 2) {
        assert_within_1_percent(curve_misses_at(&totals.curve, lines),
                                ACCESSES * (1 - (double)lines / LINES));
    }
}

TEST(a_resident_set_never_misses) {
    walk_twice(&usual, 32 * KIB / 16, 16, 8);
    assert_int_equal(totals.levels[0].misses + totals.tlb_misses, 0);
    assert_int_equal(profile_working_set_lines(&totals), 512);
    assert_within_1_percent(utilization(64), 0.5);

    walk_twice(&odd, 320 * KIB / 64, 64, 8);
    assert_int_equal(totals.levels[0].misses, 5120);
    assert_int_equal(totals.levels[1].misses, 0);
}

TEST(one_line_more_than_the_ways_of_a_set_is_pure_conflict) {
    walk_twice(&usual, 8, 4096, 4);
    assert_int_equal(totals.levels[0].misses, 0);
    walk_twice(&usual, 9, 4096, 4);
    assert_int_equal(totals.levels[0].by_cause[CONFLICT], 9);
    assert_int_equal(totals.levels[1].misses, 0);
    start(&odd);
    study_place(study, 0, 400 * KIB, PLACE_KNOWN); /* which gives its pages numbers in a row */
    walk(17, (size_t)320 * 64, 4);
    count_from_here();
    walk(17, (size_t)320 * 64, 4);
    study_finish(study);
    assert_int_equal(totals.levels[1].by_cause[CONFLICT], 17);
}

TEST(a_fully_associative_cache_has_no_conflicts) {
    const struct geometry full = {{{1, 1, 128, 32}, {2, 1, MOST_WAYS, 32}}, 2, usual.tlb};
    walk_twice(&full, 128, 4096, 4);
    assert_int_equal(totals.levels[0].misses, 0);
    walk_twice(&full, MOST_WAYS, 4096, 4);
    assert_int_equal(totals.levels[1].misses, 0);
    walk_twice(&full, MOST_WAYS + 1, 4096, 4);
    assert_int_equal(totals.levels[1].by_cause[CAPACITY], MOST_WAYS + 1);
}

TEST(utilization_of_a_known_struct_at_any_line_size) {
    for (size_t line_bytes = 16; line_bytes <= LONGEST_LINE; line_bytes *= 2) {
        const struct geometry geometry = {
            {{1, 8, 4, line_bytes}, {2, 16, 8, LONGEST_LINE}}, 2, usual.tlb};
        walk_twice(&geometry, 10000, 28, 13); /* a gap of 15 bytes skips no line */
        assert_within_1_percent(utilization(line_bytes), 13 / 28.0);
        assert_within_1_percent(totals.levels[1].misses, 10000 * 28.0 / LONGEST_LINE);
    }
}

TEST(a_prefetch_changes_no_count_but_explains_a_miss) {
    struct random random = {3};
    start(&usual);
    for (size_t i = 0; i < 1000; i++) {
        size_t address = (i * 1000 + random_below(&random, 100)) * 64;
        prefetch(address);
        prefetch(address + 640);
        touch(address, 4);
    }
    study_finish(study);
    assert_int_equal(totals.levels[0].misses, 1000);
    assert_int_equal(totals.levels[0].by_pattern[PREFETCHED], 1000);
}

TEST(placed_lines_hit_and_flushed_ones_are_compulsory_misses) {
    start(&odd);
    study_place(study, 0, 8 * KIB, PLACE_KNOWN);
    study_place(study, 4 * KIB, 4 * KIB, PLACE_FLUSHED);
    walk(128, 64, 4);
    study_finish(study);
    assert_int_equal(totals.levels[0].misses, 64);
    assert_int_equal(totals.levels[0].by_cause[COMPULSORY], 64);
    assert_int_equal(totals.levels[2].by_cause[COMPULSORY], 32);
    assert_int_equal(totals.tlb_misses, 0);
}

TEST(the_picture_shows_where_and_when_each_phase_fetched) {
    start(&usual);
    picture_add_span(&totals.picture, 0, 256 * KIB);
    study_start_picture(study);
    study_begin_phase(study, "low");
    walk(KIB, 128, 2);
    study_begin_phase(study, "elsewhere");
    for (size_t i = 0; i < KIB; i++) {
        touch(512 * KIB, 4);
    }
    study_finish(study);
    assert_int_equal(totals.phases[1].misses[0], KIB);
    assert_int_equal(totals.phases[2].misses[0], 1);
    assert_int_equal(totals.phases[2].pictured_from, KIB);
    assert_int_equal(picture_slices(&totals.picture), 33);
    for (size_t band = 0; band < PICTURE_BANDS; band++) {
        assert_int_equal(totals.picture.fetches[band][band], band < PICTURE_BANDS / 2 ? 64 : 0);
    }
    for (size_t line = 0; line < CLOSE_UP_LINES; line++) {
        assert_int_equal(totals.picture.close_up[line][0], line % 2 ? 0 : 3);
    }
}

/* Long enough for the stamps to be renumbered several times. */
TEST(reuse_distances_equal_those_of_a_plain_stack_within_the_slack) {
    enum { LINES = 700 };
    uint32_t stack[LINES];
    size_t depth = 0;
    struct random random = {4};
    struct reuse reuse;
    reuse_start(&reuse, sizeof(uint32_t));
    for (size_t i = 0; i < 300000; i++) {
        uint32_t line = (uint32_t)random_below(&random, i % 3 ? 20 : LINES);
        size_t place = 0;
        while (place < depth && stack[place] != line) {
            place++;
        }
        uint32_t distance = reuse_touch(&reuse, sparse_at(&reuse.lines, line));
        assert_near(distance, place == depth ? FIRST_USE : (double)place, 2 * REUSE_SLACK);
        depth += place == depth;
        memmove(stack + 1, stack, place * sizeof *stack);
        stack[0] = line;
    }
    assert_true(reuse.end <= 1 << 16);
    reuse_free(&reuse);
}

TEST(a_set_of_any_width_acts_as_a_plain_stack_also_with_removals) {
    struct random random = {5};
    for (size_t ways = 1; ways <= 19; ways++) {
        struct lru lru;
        const struct cache_shape shape = {1, 1, ways, 64};
        lru_start(&lru, &shape, test_calloc(lru_table_words(&shape), sizeof(uint32_t)));
        lru.clock =
            UINT32_MAX / 8 * 7 / LRU_TICK * LRU_TICK - 2000 * LRU_TICK; /* to be turned back */
        uint32_t stack[20];
        size_t depth = 0;
        for (size_t i = 0; i < 5000; i++) {
            uint32_t line = 1 + (uint32_t)random_below(&random, 2 * ways);
            size_t place = 0;
            while (place < depth && stack[place] != line) {
                place++;
            }
            if (random_below(&random, 8) == 0) {
                lru_remove(&lru, line);
                depth -= place < depth;
                memmove(stack + place, stack + place + 1, (depth - place) * sizeof *stack);
                continue;
            }
            assert_int_equal(lru_touch(&lru, line).is_hit, place < depth);
            lru_mind_clock(&lru);
            memmove(stack + 1, stack, place * sizeof *stack);
            stack[0] = line;
            depth += place == depth && depth < ways;
        }
        assert_true(lru.clock < UINT32_MAX / 2);
        test_free(lru.tags);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_first_pass_is_all_compulsory_and_streamed),
        cmocka_unit_test(a_sequential_pass_misses_once_a_line_in_each_level_that_is_too_small),
        cmocka_unit_test(a_stride_misses_on_every_access_and_is_streamed_up_to_2_kib),
        cmocka_unit_test(many_streams_and_descending_ones_are_followed),
        cmocka_unit_test(a_random_cycle_misses_like_a_pass_but_is_scattered),
        cmocka_unit_test(
            the_misses_of_a_list_are_chained_and_those_of_an_object_and_its_part_are_not),
        cmocka_unit_test(uniform_random_accesses_hit_as_often_as_the_cache_is_large),
        cmocka_unit_test(a_resident_set_never_misses),
        cmocka_unit_test(one_line_more_than_the_ways_of_a_set_is_pure_conflict),
        cmocka_unit_test(a_fully_associative_cache_has_no_conflicts),
        cmocka_unit_test(utilization_of_a_known_struct_at_any_line_size),
        cmocka_unit_test(a_prefetch_changes_no_count_but_explains_a_miss),
        cmocka_unit_test(placed_lines_hit_and_flushed_ones_are_compulsory_misses),
        cmocka_unit_test(the_picture_shows_where_and_when_each_phase_fetched),
        cmocka_unit_test(reuse_distances_equal_those_of_a_plain_stack_within_the_slack),
        cmocka_unit_test(a_set_of_any_width_acts_as_a_plain_stack_also_with_removals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
