/* A pattern that is registered while the program runs, and what the catalog refuses. */
#include "race/plan/plan.h"
#include "race/verify/verify.h"
#include "support.h"

/* The pattern `sum_up`: a variant's one operation adds the numbers below n. */
typedef uint64_t sum_function(size_t n);

struct run {
    const struct workload_context *context;
    uint64_t sum;
};

static void *make_world(const struct trial *trial) {
    return must_copy(&trial->n, 1, sizeof trial->n);
}

static void *open_run(const struct workload_context *context) {
    return must_copy(&(struct run){context}, 1, sizeof(struct run));
}

static size_t prepare(void *run, size_t wanted) {
    (void)run;
    return wanted;
}

static bool play(void *opaque, size_t frames) {
    struct run *run = opaque;
    sum_function *const *sum = run->context->variant->operations;
    run->sum = (*sum)(*(const size_t *)run->context->world);
    return frames > 0;
}

static void observe_run(void *opaque, struct observer *observer) {
    static const struct record_kind sum_record = {"sum"};
    observe(observer, &sum_record, ((const struct run *)opaque)->sum, NULL);
}

static const struct scenario scenarios[] = {{"plain", "adds once"}};
static const struct workload sum_up = {
    .name = "sum_up",
    .summary = "adds numbers",
    .item = "number",
    .items = "numbers",
    .scenarios = scenarios,
    .scenario_count = 1,
    .item_bytes = 8,
    .make_world = make_world,
    .free_world = free,
    .open = open_run,
    .prepare = prepare,
    .play = play,
    .observe = observe_run,
    .close = free,
};

static uint64_t add_in_a_loop(size_t n) {
    uint64_t sum = 0;
    for (size_t i = 0; i < n; i++) {
        sum += i;
    }
    return sum;
}

static uint64_t use_the_formula(size_t n) {
    return n * (n - 1) / 2;
}

static uint64_t add_one_too_many(size_t n) {
    return use_the_formula(n + 1);
}

static sum_function *const operations[] = {add_in_a_loop, use_the_formula, add_one_too_many};
static const struct cd_variant variants[] = {
    {.pattern = "sum_up", .name = "loop", .operations = &operations[0]},
    {.pattern = "sum_up", .name = "formula", .operations = &operations[1]},
    {.pattern = "sum_up", .name = "off_by_one", .operations = &operations[2]},
};

TEST(a_pattern_added_at_run_time_is_planned_and_verified_like_any_other) {
    struct failure failure;
    struct selectors selectors = {.patterns = {(const char *[]){"sum_up"}, 1},
                                  .sizes = {(const char *[]){"10"}, 1}};
    struct selection selection;
    struct environment environment;
    struct plan plan = {&environment};
    assert_true(environment_set_up(&environment, &(struct machine_choices){0}, &failure) &&
                parse_limits(&plan.limits, &(struct limit_choices){0}, &failure) &&
                selection_make(&selection, &selectors, NULL, false, &failure) &&
                plan_duels(&plan, &selection, FOR_CHECKING, &failure));
    struct duel *duel = duel_create(&plan, &plan_at(&plan, 0)->trial, &plan_at(&plan, 0)->variants);
    struct skip_list skip_list = {0};
    assert_true(check_duel(duel, &skip_list, &failure));
    assert_true(entry_is_ok(entry_labelled(&duel->result, "formula")));
    const struct entry_result *wrong = entry_labelled(&duel->result, "off_by_one");
    assert_int_equal(wrong->reason_kind, KIND_WRONG);
    assert_non_null(strstr(wrong->reason, "sum 45 is missing, but loop has it"));
    skip_list_free(&skip_list);
    duel_free(duel);
    plan_free(&plan);
    environment_free(&environment);
}

static void assert_refused(const struct workload *workload, const char *cause) {
    struct failure failure;
    assert_false(catalog_add_pattern(workload, &failure));
    assert_non_null(strstr(failure.text, cause));
}

TEST(a_pattern_that_could_not_be_played_is_refused) {
    struct workload workload = sum_up;
    workload.name = catalog_pattern(0)->name;
    assert_refused(&workload, "already");
    workload.name = "two words";
    assert_refused(&workload, "C identifier");
    workload.name = "fine";
    workload.parameter_count = PARAMETER_LIMIT;
    assert_refused(&workload, "parameters");
    workload.play = NULL;
    assert_refused(&workload, "lacks");
}

TEST(a_variant_needs_a_known_pattern_and_a_new_name) {
    struct failure failure;
    assert_false(
        catalog_add_variant(&(struct cd_variant){.pattern = "nothing", .name = "a"}, &failure));
    assert_non_null(strstr(failure.text, "unknown pattern"));
    assert_false(catalog_add_variant(catalog_variant(0), &failure));
    assert_non_null(strstr(failure.text, "already"));
}

int main(int argc, char **argv) {
    /* A worker has the pattern because it adds it too. */
    struct failure failure;
    catalog_add_pattern(&sum_up, &failure);
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        catalog_add_variant(&variants[i], &failure);
    }
    child_serve(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pattern_added_at_run_time_is_planned_and_verified_like_any_other),
        cmocka_unit_test(a_pattern_that_could_not_be_played_is_refused),
        cmocka_unit_test(a_variant_needs_a_known_pattern_and_a_new_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
