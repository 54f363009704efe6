/* The tracer on accesses of this test's own, with no duel or variant behind them. */
#include "cache/address_map.h"
#include "cache/tracer.h"
#include "support.h"

enum { LINE = 64, LINES = 1024 };

static const struct geometry small_cache = {{{1, 16, 4, LINE}}, 1, {0, 16, 4, SMALL_PAGE}};

static const struct module no_module;
static struct trace_summary summary;
static struct tracer *tracers[2]; /* they are never freed */
static jmp_buf gave_up;
static enum tracer_limit reached;

static void jump_back(enum tracer_limit limit) {
    reached = limit;
    longjmp(gave_up, 1);
}

TEST(a_scan_of_more_than_the_cache_misses_every_line) {
    static _Alignas(LINE) char memory[LINES][LINE];
    struct tracer *tracer = tracers[0] = tracer_create(&no_module, &summary, jump_back);
    tracer_declare(tracer, memory, sizeof memory);
    tracer_start_model(tracer, &small_cache);
    tracer_end_warm_up(tracer);
    tracer_add_to_picture(tracer, memory, sizeof memory);
    for (size_t frame = 0; frame < 2; frame++) {
        tracer_begin_frame(tracer, frame == 1);
        tracer_begin_phase(tracer, "scan");
        for (size_t line = 0; line < LINES; line++) {
            tracer_note_read(tracer, memory[line], 8, NULL);
        }
        tracer_end_frame(tracer);
    }
    assert_int_equal(summary.totals.frames, 2);
    assert_int_equal(summary.totals.levels[0].misses, 2 * LINES);
    assert_int_equal(summary.totals.visits, 2 * LINES);
    assert_false(summary.touched_strays);
}

TEST(one_block_too_many_is_reported_as_that) {
    static char memory[BLOCK_LIMIT + 1];
    static size_t declared;
    tracers[1] = tracer_create(&no_module, &summary, jump_back);
    if (setjmp(gave_up) == 0) {
        for (; declared < sizeof memory; declared++) {
            tracer_declare(tracers[1], &memory[declared], 1);
        }
    }
    assert_int_equal(declared, BLOCK_LIMIT);
    assert_int_equal(reached, TRACER_TOO_MANY_BLOCKS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scan_of_more_than_the_cache_misses_every_line),
        cmocka_unit_test(one_block_too_many_is_reported_as_that),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
