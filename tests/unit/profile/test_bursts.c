#include "profile/advice/bursts.h"
#include "support.h"

/* Returns how many bursts were started. Each is over at once. */
static size_t attend(struct bursts *bursts, size_t checks, uint64_t misses_for_each) {
    size_t started = 0;
    for (size_t i = 0; i < checks; i++) {
        attend_to_bursts(bursts, i * misses_for_each);
        started += bursts->is_recording;
        bursts->is_recording = false;
    }
    return started;
}

TEST(code_that_never_misses_is_recorded_only_until_the_room_is_used) {
    struct bursts bursts = {0};
    assert_int_equal(attend(&bursts, 100000, 0), MOST_BURSTS);
}

TEST(few_bursts_are_recorded_and_those_kept_cover_the_whole_run) {
    enum { MISSES_FOR_EACH = 100 };
    for (size_t checks = 10000; checks < 2000000; checks += checks / 2) {
        struct bursts bursts = {0};
        assert_in_range(attend(&bursts, checks, MISSES_FOR_EACH), MOST_BURSTS, 12 * MOST_BURSTS);
        uint64_t misses = checks * MISSES_FOR_EACH;
        for (size_t i = 0; i < MOST_BURSTS; i++) {
            uint64_t next = i + 1 < MOST_BURSTS ? bursts.items[i + 1].earlier_misses : misses;
            assert_in_range(next - bursts.items[i].earlier_misses, 1, 2 * misses / MOST_BURSTS);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(code_that_never_misses_is_recorded_only_until_the_room_is_used),
        cmocka_unit_test(few_bursts_are_recorded_and_those_kept_cover_the_whole_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
