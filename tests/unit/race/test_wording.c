/* That every reason and warning has words, and what follows from a reason's code. */
#include "race/warning.h"
#include "support.h"

TEST(every_code_has_a_message_with_all_its_placeholders_filled) {
    for (enum reason_code code = REASON_NONE + 1; code < REASON_CODE_COUNT; code++) {
        struct reason reason = reason_with_text(code, "text");
        struct sentence message = reason_message(&reason);
        assert_true(*message.text && !strpbrk(message.text, "{}"));
    }
    for (enum warning_code code = 0; code < WARNING_CODE_COUNT; code++) {
        struct warning warning = warning_with_text(code, "text");
        struct sentence message = warning_message(&warning);
        assert_true(*message.text && !strpbrk(message.text, "{}"));
    }
}

TEST(a_users_text_is_not_taken_for_a_placeholder) {
    struct reason reason = reason_with_text(REASON_NOT_BUILT, "{step} %s");
    assert_string_equal(reason_message(&reason).text, "not built: {step} %s");
}

TEST(passing_a_limit_is_slow_where_that_is_allowed_and_otherwise_a_hang) {
    struct child_report overran = {CHILD_OVERRAN};
    struct step step = {.activity = PLAYING, .frame = 3, .cpu_limit = 5};
    struct reason reason = reason_of_child(overran, step, &(struct reason){REASON_NONE});
    assert_int_equal(reason_status(&reason), STATUS_FAILED);
    assert_string_equal(reason_message(&reason).text, "hung in frame 3: still running after 5 s");
    step.may_be_slow = true;
    reason = reason_of_child(overran, step, &(struct reason){REASON_NONE});
    assert_int_equal(reason_status(&reason), STATUS_SKIPPED);
    assert_int_equal(reason_kind(&reason), KIND_TOO_SLOW);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_code_has_a_message_with_all_its_placeholders_filled),
        cmocka_unit_test(a_users_text_is_not_taken_for_a_placeholder),
        cmocka_unit_test(passing_a_limit_is_slow_where_that_is_allowed_and_otherwise_a_hang),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
