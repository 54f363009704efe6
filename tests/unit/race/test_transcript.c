/* Where two transcripts part, and what the digest of a frame depends on. */
#include "race/verify/transcript.h"
#include "support.h"

static struct transcript transcript_of(const uint64_t *digests, size_t frames) {
    return (struct transcript){.frames = frames, .frame_digests = digests};
}

TEST(the_first_difference_is_found_among_the_frames_that_both_have) {
    const uint64_t right[] = {1, 2, 3, 4, 5}, wrong[] = {1, 2, 9, 4, 9};
    const struct transcript whole = transcript_of(right, 5);
    size_t frame = 0;
    assert_false(find_differing_frame(&whole, &whole, &frame));
    for (size_t frames = 0; frames <= 5; frames++) {
        const struct transcript part = transcript_of(wrong, frames);
        assert_int_equal(find_differing_frame(&whole, &part, &frame), frames > 2);
        assert_int_equal(find_differing_frame(&part, &whole, &frame), frames > 2);
        assert_true(frames <= 2 || frame == 2);
    }
    const struct transcript late = transcript_of(right + 1, 4);
    assert_true(find_differing_frame(&whole, &late, &frame));
    assert_int_equal(frame, 0);
}

/* Each record is a key and a value. */
static uint64_t digest_of(const char *kind, const uint32_t (*records)[2], size_t count) {
    struct observer observer = {0};
    for (size_t i = 0; i < count; i++) {
        observe(&observer, &(struct record_kind){kind, .size = sizeof(uint32_t)}, records[i][0],
                &records[i][1]);
    }
    return observer.digest;
}

TEST(a_digest_depends_on_all_but_the_order_of_the_records) {
    typedef const uint32_t records[][2];
    uint64_t digest = digest_of("unit", (records){{1, 10}, {2, 20}}, 2);
    assert_int_equal(digest_of("unit", (records){{2, 20}, {1, 10}}, 2), digest);
    assert_int_not_equal(digest_of("pair", (records){{1, 10}, {2, 20}}, 2), digest);
    assert_int_not_equal(digest_of("unit", (records){{1, 20}, {2, 10}}, 2), digest);
    assert_int_not_equal(digest_of("unit", (records){{1, 10}, {2, 20}, {3, 0}, {3, 0}}, 4), digest);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_difference_is_found_among_the_frames_that_both_have),
        cmocka_unit_test(a_digest_depends_on_all_but_the_order_of_the_records),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
