/* What a worker has of its parent: its request, and nothing else. */
#include "base/os/child.h"
#include "race/catalog/manifest.h"
#include "race/catalog/user_patterns.h"
#include "support.h"

#include <signal.h>

static int parents_global;

struct looking_reply {
    int global;
    bool knew_pattern, knows_other_pattern;
    struct word parameter;
    size_t item_bytes;
};

static bool has_pattern(const char *name) {
    return find_pattern(name, &(const struct workload *){NULL}, &(struct failure){{0}});
}

static void look_around(const void *manifest, void *opaque_reply) {
    struct looking_reply *reply = opaque_reply;
    reply->global = parents_global;
    reply->knew_pattern = has_pattern("named");
    const struct workload *workload = load_pattern(manifest);
    reply->knows_other_pattern = has_pattern("other");
    reply->parameter = word_from(workload->parameters[workload->parameter_count - 1].name);
    reply->item_bytes = trial_item_bytes(&(struct trial){workload, .n = 10});
}

CHILD_JOB(looking_job, look_around, struct pattern_manifest, struct looking_reply);

TEST(a_worker_inherits_nothing_and_loads_what_the_manifest_names) {
    struct failure failure;
    parents_global = 7;
    struct user_pattern *named =
        user_pattern_for_case(&(struct cd_declaration){.pattern = "named"}, "a.c", &failure);
    assert_non_null(
        user_pattern_for_case(&(struct cd_declaration){.pattern = "other"}, "b.c", &failure));
    assert_true(declare_parameter(
        &(struct cd_parameter_range){{.pattern = "named", .name = "speed"}}, &failure));
    named->workload.growth = (struct memory_growth){3, 2};

    struct pattern_manifest manifest = manifest_of_pattern(&named->workload);
    struct looking_reply reply;
    assert_int_equal(child_run(&looking_job, &manifest, &reply).end, CHILD_FINISHED);
    assert_int_equal(reply.global, 0);
    assert_false(reply.knew_pattern);
    assert_false(reply.knows_other_pattern);
    assert_string_equal(reply.parameter.text, "speed");
    assert_int_equal(reply.item_bytes, 30);
}

static void end_as_asked(const void *opaque_request, void *reply) {
    const enum child_end *end = opaque_request;
    *(enum child_end *)reply = *end;
    child_begin_step(*end == CHILD_OVERRAN ? 0.01 : 60);
    if (*end == CHILD_EXITED) {
        _Exit(3);
    }
    if (*end == CHILD_SIGNALLED) {
        raise(SIGUSR1);
    }
    for (volatile bool spins = *end == CHILD_OVERRAN; spins;) {
    }
}

CHILD_JOB(ending_job, end_as_asked, enum child_end, enum child_end);

TEST(each_of_several_workers_gets_its_own_end_and_reply) {
    const enum child_end ends[] = {CHILD_OVERRAN, CHILD_EXITED, CHILD_FINISHED, CHILD_SIGNALLED,
                                   CHILD_FINISHED};
    enum child_end replies[COUNT_OF(ends)];
    struct child_report reports[COUNT_OF(ends)];
    children_run_all(&ending_job, ends, replies, reports, COUNT_OF(ends), 2);
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        assert_int_equal(reports[i].end, ends[i]);
        assert_int_equal(replies[i], ends[i]);
    }
}

int main(int argc, char **argv) {
    child_serve(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_worker_inherits_nothing_and_loads_what_the_manifest_names),
        cmocka_unit_test(each_of_several_workers_gets_its_own_end_and_reply),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
