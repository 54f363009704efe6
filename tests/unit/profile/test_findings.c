/* What is found in made-up profiles. With one cache level, a streamed miss costs 64 bytes at
 * 20 GB/s, a scattered one a third of 100 ns, and one between cores 50 ns. */
#include "cache/costs.h"
#include "profile/findings.h"
#include "support.h"

static struct arena arena;

static struct traffic traffic_of(double streamed, double scattered, double line_use) {
    struct traffic traffic = {.accesses = streamed + scattered, .line_use = line_use};
    *LIST_APPEND(&arena, traffic.misses) = streamed + scattered;
    *LIST_APPEND(&arena, traffic.scattered) = scattered;
    return traffic;
}

static struct allocation_row *add_memory(struct profile_result *profile, struct traffic traffic,
                                         size_t blocks) {
    struct allocation_row *row = LIST_APPEND(&arena, profile->allocations);
    *row = (struct allocation_row){traffic, "units", MEMORY_HEAP, "Unit", blocks, 128 * blocks};
    return row;
}

static struct type_row *add_type(struct profile_result *profile) {
    struct type_row *type = LIST_APPEND(&arena, profile->types);
    *type = (struct type_row){profile->traffic, "Unit", .bytes = 128, .items = 1000};
    LIST_APPEND(&arena, type->fields);
    LIST_APPEND(&arena, type->fields);
    return type;
}

static finding_list findings_of(struct profile_result *profile) {
    static struct modelled_cache cache = {.line_bytes = 64};
    static const struct cache_model model = {{&cache, 1}};
    profile->cache_model = &model;
    price_profile(profile, NULL);
    return find_findings(profile, &arena);
}

static size_t count_findings(struct profile_result *profile) {
    return findings_of(profile).count;
}

static struct finding only_finding(struct profile_result *profile, enum finding_kind kind) {
    finding_list findings = findings_of(profile);
    assert_int_equal(findings.count, 1);
    assert_int_equal(findings.items[0].kind, kind);
    return findings.items[0];
}

TEST(skipped_bytes_count_if_lines_are_poorly_used_and_misses_matter) {
    struct profile_result profile = {.traffic = traffic_of(1000, 0, 0.5)};
    struct allocation_row *memory = add_memory(&profile, traffic_of(400, 0, 0.25), 1);
    assert_near(only_finding(&profile, FINDING_SKIPPED_BYTES).share, 0.4 * 0.75, 1e-9);
    /* It saves 960 ns, which is 3% of the time of the misses and 72,000 accesses. */
    profile.traffic.accesses = 71000;
    assert_int_equal(count_findings(&profile), 1);
    profile.traffic.accesses = 73000;
    assert_int_equal(count_findings(&profile), 0);
    profile.traffic.accesses = 1000;
    memory->traffic.line_use = 0.61;
    assert_int_equal(count_findings(&profile), 0);
}

TEST(unused_fields_name_the_worst_function_and_explain_their_memory) {
    struct profile_result profile = {.traffic = traffic_of(1000, 0, 0.25)};
    add_memory(&profile, profile.traffic, 1);
    struct type_row *type = add_type(&profile);
    *LIST_APPEND(&arena, type->uses) = (struct type_use){traffic_of(200, 0, 0.5), "draw", 32};
    *LIST_APPEND(&arena, type->uses) = (struct type_use){traffic_of(400, 0, 0.25), "heal", 16};
    *LIST_APPEND(&arena, type->uses) = (struct type_use){traffic_of(400, 0, 0.1), "save", 100};
    struct finding finding = only_finding(&profile, FINDING_UNUSED_FIELDS);
    assert_string_equal(finding.use->function, "heal");
    assert_near(finding.share, 0.2 * 0.5 + 0.4 * 0.75, 1e-9);
    type->items = 15;
    only_finding(&profile, FINDING_SKIPPED_BYTES);
}

TEST(scattered_objects_are_many_small_blocks_on_the_heap) {
    struct profile_result profile = {.traffic = traffic_of(0, 900, 0.25)};
    struct allocation_row *memory = add_memory(&profile, profile.traffic, 16);
    struct type_row *type = add_type(&profile);
    *LIST_APPEND(&arena, type->uses) = (struct type_use){profile.traffic, "heal", 16};
    assert_near(only_finding(&profile, FINDING_SCATTERED_OBJECTS).share, 0.5, 1e-9);
    memory->blocks = 15;
    assert_near(only_finding(&profile, FINDING_UNUSED_FIELDS).share, 0.5 * 0.75, 1e-9);
    memory->blocks = 16;
    memory->bytes = memory->blocks * 1025;
    only_finding(&profile, FINDING_UNUSED_FIELDS);
}

TEST(false_sharing_is_notable_sooner_than_true_sharing) {
    struct profile_result profile = {.traffic = traffic_of(0, 1000, 1)};
    profile.traffic.coherence_misses = 1000;
    struct sharing_row *sharing = LIST_APPEND(&arena, profile.sharing);
    *sharing = (struct sharing_row){SHARING_FALSE, .misses = 20};
    LIST_APPEND(&arena, sharing->accesses);
    assert_near(only_finding(&profile, FINDING_SHARING).share, 0.02, 1e-9);
    sharing->kind = SHARING_TRUE;
    assert_int_equal(count_findings(&profile), 0);
    sharing->misses = 40;
    assert_near(only_finding(&profile, FINDING_SHARING).share, 0.04, 1e-9);
}

TEST(the_five_largest_are_kept_in_order) {
    struct profile_result profile = {.traffic = traffic_of(1000, 0, 0)};
    const double misses[] = {100, 160, 110, 150, 120, 140, 130};
    for (size_t i = 0; i < COUNT_OF(misses); i++) {
        add_memory(&profile, traffic_of(misses[i], 0, 0), 1);
    }
    finding_list findings = findings_of(&profile);
    assert_int_equal(findings.count, 5);
    for (size_t i = 0; i < findings.count; i++) {
        assert_near(findings.items[i].share, 0.16 - 0.01 * (double)i, 1e-9);
    }
    assert_int_equal(count_findings(&(struct profile_result){0}), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(skipped_bytes_count_if_lines_are_poorly_used_and_misses_matter),
        cmocka_unit_test(unused_fields_name_the_worst_function_and_explain_their_memory),
        cmocka_unit_test(scattered_objects_are_many_small_blocks_on_the_heap),
        cmocka_unit_test(false_sharing_is_notable_sooner_than_true_sharing),
        cmocka_unit_test(the_five_largest_are_kept_in_order),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
