/* What one duel teaches the later ones. */
#include "race/verify/skip_list.h"
#include "support.h"

TEST(a_variant_is_screened_once) {
    struct skip_list list = {0};
    assert_true(skip_list_note_screened(&list, catalog_variant(0)));
    assert_true(skip_list_note_screened(&list, catalog_variant(1)));
    assert_false(skip_list_note_screened(&list, catalog_variant(0)));
    assert_false(skip_list_note_screened(&list, catalog_variant(1)));
    skip_list_free(&list);
}

static size_t slow_at(const struct skip_list *list, size_t variant, const char *scenario, size_t n,
                      const char *settings) {
    struct trial trial = trial_named("particles", scenario, n, settings);
    return skip_list_slow_at(list, catalog_variant(variant), &trial);
}

TEST(too_slow_holds_for_larger_sizes_of_the_same_trial_only) {
    struct skip_list list = {0};
    struct trial trial = trial_named("particles", "scattered", 1000, "");
    skip_list_note_slow(&list, catalog_variant(0), &trial);
    assert_int_equal(slow_at(&list, 0, "scattered", 999, ""), 0);
    assert_int_equal(slow_at(&list, 0, "scattered", 1000, ""), 1000);
    assert_int_equal(slow_at(&list, 0, "scattered", 5000, ""), 1000);
    assert_int_equal(slow_at(&list, 1, "scattered", 5000, ""), 0);
    assert_int_equal(slow_at(&list, 0, "clustered", 5000, ""), 0);
    assert_int_equal(slow_at(&list, 0, "scattered", 5000, "active=0.1"), 0);
    skip_list_free(&list);
}

static struct duel duel_of(struct entry_result *results, size_t count) {
    struct duel duel = {0};
    for (size_t i = 0; i < count; i++) {
        *LIST_APPEND(&duel.arena, duel.entries) = (struct entry){catalog_variant(i), &results[i]};
    }
    return duel;
}

TEST(a_failure_outlives_its_duel_and_a_skip_does_not) {
    struct skip_list list = {0};
    struct entry_result first[] = {{.status = STATUS_OK},
                                   {.status = STATUS_SKIPPED, .reason_kind = KIND_TOO_SLOW},
                                   {.status = STATUS_FAILED, .reason_kind = KIND_WRONG},
                                   {.status = STATUS_FAILED, .reason_kind = KIND_CRASHED}};
    struct duel duel = duel_of(first, COUNT_OF(first));
    first[2].reason = arena_text(&duel.arena, "why");
    skip_list_note_broken(&list, &duel);
    arena_free(&duel.arena);

    struct entry_result later[4] = {[3] = {.status = STATUS_SKIPPED, .reason_kind = KIND_TOO_BIG}};
    duel = duel_of(later, COUNT_OF(later));
    skip_list_drop_broken(&list, &duel);
    skip_list_free(&list);
    assert_int_equal(later[0].status, STATUS_OK);
    assert_int_equal(later[1].status, STATUS_OK);
    assert_int_equal(later[2].status, STATUS_FAILED);
    assert_int_equal(later[2].reason_kind, KIND_WRONG);
    assert_string_equal(later[2].reason, "why");
    assert_int_equal(later[3].reason_kind, KIND_TOO_BIG);
    arena_free(&duel.arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_variant_is_screened_once),
        cmocka_unit_test(too_slow_holds_for_larger_sizes_of_the_same_trial_only),
        cmocka_unit_test(a_failure_outlives_its_duel_and_a_skip_does_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
