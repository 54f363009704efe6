/* The reader of records, and its branch predictor, on notes of this test's own. */
#include "base/random.h"
#include "cache/stream.h"
#include "support.h"

enum { FIRST_NOTE = 0x1000, TOUCH_LIMIT = 64 };

static struct whole_note {
    struct event_note event;
    struct access_note access;
} notes[3];

static struct trace_reader reader;
static struct touch touches[TOUCH_LIMIT];
static size_t touch_count;

static bool read_notes(void *context, uint64_t address, void *bytes, size_t count) {
    (void)context;
    return address - FIRST_NOTE <= sizeof notes - count &&
           memcpy(bytes, (char *)notes + (address - FIRST_NOTE), count);
}

static void start(void) {
    trace_reader_free(&reader);
    reader = (struct trace_reader){read_notes};
    touch_count = 0;
}

static struct trace_site *site_numbered(size_t index) {
    return find_site(&reader, FIRST_NOTE + index * sizeof *notes);
}

static void keep(void *context, struct touch *touch) {
    (void)context;
    assert_true(touch_count < TOUCH_LIMIT);
    touches[touch_count++] = *touch;
}

TEST(a_gather_touches_only_the_lanes_in_its_mask) {
    start();
    notes[0] =
        (struct whole_note){{EVENT_BIT_LANES, 1, LONGEST_RECORD, .lanes = 4, 4, 8}, {.bytes = 8}};
    uint64_t record[LONGEST_RECORD] = {0x8000, [RECORD_WORDS] = 0xf5};
    memcpy(&record[INDICES_WORD], (int32_t[]){-2, 7, 100, 9}, 4 * sizeof(int32_t));
    visit_touches(&reader, site_numbered(0), record, keep, NULL);
    assert_int_equal(touch_count, 2);
    assert_int_equal(touches[0].address, 0x8000 - 16);
    assert_int_equal(touches[1].address, 0x8000 + 800);
    assert_int_equal(touches[1].used, 0xff);
}

TEST(a_copy_reads_and_writes_each_line_once) {
    start();
    notes[0] = (struct whole_note){{EVENT_TWO_RANGES, 1, 2 * RECORD_WORDS},
                                   {.bytes = 8, .is_store = true}};
    visit_touches(&reader, site_numbered(0), (uint64_t[]){0x8000, 0, 80, 0x20000}, keep, NULL);
    size_t stores = 0;
    for (size_t i = 0; i < touch_count; i++) {
        assert_int_equal(touches[i].used, UINT64_MAX);
        assert_int_equal(touches[i].stored != 0, touches[i].address < 0x20000);
        stores += touches[i].stored != 0;
    }
    assert_int_equal(touch_count, 20);
    assert_int_equal(stores, 10);
}

TEST(a_note_that_makes_no_sense_is_no_event) {
    start();
    notes[0] = (struct whole_note){{EVENT_PLAIN, 1, RECORD_WORDS}, {.offset = 60, .bytes = 8}};
    notes[1] = (struct whole_note){{EVENT_SIGN_LANES, 1, INDICES_WORD, .lanes = 200}, {.bytes = 8}};
    for (size_t i = 0; i < 4; i++) {
        assert_int_equal(site_numbered(i == 2 ? 99 : i)->note.kind, EVENT_NONE);
    }
}

/* Of a branch that is taken once in every `period`, or at random if that is 0. */
static double misprediction_rate(size_t period) {
    enum { BRANCHES = 20000 };
    struct random random = {1};
    start();
    for (size_t i = 0; i < COUNT_OF(notes); i++) {
        notes[i].event = (struct event_note){EVENT_NONE, .words = RECORD_WORDS, .instructions = 2,
                                             .ending = i == 0 ? ENDS_IN_BRANCH : ENDS_PLAINLY,
                                             .block_bytes = sizeof *notes};
    }
    for (size_t i = 0; i < BRANCHES; i++) {
        count_instructions(&reader, site_numbered(0));
        count_instructions(
            &reader, site_numbered(1 + (period ? i % period == 0 : random_chance(&random, 0.5))));
    }
    assert_int_equal(reader.counts.instructions, 4 * BRANCHES);
    return (double)reader.counts.mispredictions / BRANCHES;
}

TEST(short_patterns_are_predicted_and_chance_is_not) {
    assert_near(misprediction_rate(1), 0, 0.001);
    assert_near(misprediction_rate(2), 0, 0.002);
    assert_near(misprediction_rate(7), 0, 0.005);
    assert_near(misprediction_rate(0), 0.5, 0.02);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gather_touches_only_the_lanes_in_its_mask),
        cmocka_unit_test(a_copy_reads_and_writes_each_line_once),
        cmocka_unit_test(a_note_that_makes_no_sense_is_no_event),
        cmocka_unit_test(short_patterns_are_predicted_and_chance_is_not),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    trace_reader_free(&reader);
    return failed;
}
