/* Verifies every build of every variant against its reference, with nothing but the variants and
 * the workloads, so that it runs where they have only been cross-compiled. It prints the
 * references' digests, which must be the same on every processor. */
#include "base/digest.h"
#include "base/os/cpu.h"
#include "lift.h"
#include "patterns/trial.h"
#include "race/catalog/catalog.h"

#include <stdlib.h>

enum { FRAMES = 24 };

static const size_t sizes[] = {0, 1, 3, 8, 9, 31, 65, 257, 1000};

static uint64_t digest_of(const struct trial *trial, const struct cd_variant *variant) {
    const struct workload *workload = trial->workload;
    struct buffer buffers[3] = {{0}};
    struct failure failure = {{0}};
    void *world = workload->make_world(trial);
    struct workload_context context = {trial,       world,       variant,     cd_malloc_allocator(),
                                       &buffers[0], &buffers[1], &buffers[2], &failure,
                                       &failure};
    void *run = workload->open(&context);
    uint64_t digest = 0;
    for (size_t frame = 0; frame < FRAMES; frame++) {
        if (!run || !workload->prepare(run, 1) || !workload->play(run, 1)) {
            fprintf(stderr, "%s gave up: %s\n", variant->name, failure.text);
            exit(1);
        }
        struct observer observer = {0};
        workload->observe(run, &observer);
        digest = digest_word(digest, observer.digest);
    }
    workload->close(run);
    workload->free_world(world);
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        buffer_free(&buffers[i]);
    }
    return digest;
}

static uint64_t digest_at_all_sizes(struct trial trial, const struct cd_variant *variant) {
    uint64_t digest = 0;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        trial.n = sizes[i];
        digest = digest_word(digest, digest_of(&trial, variant));
    }
    return digest;
}

static bool check_scenario(const struct workload *workload, const struct scenario *scenario) {
    struct trial trial = trial_make(workload, scenario, 1, NULL);
    uint64_t expected = digest_at_all_sizes(trial, variants_of(workload, 0).variants[0]);
    printf("%s %s %s\n", workload->name, scenario->name, format_digest(expected).text);
    bool all_agree = true;
    for (size_t i = 0; catalog_variant(i); i++) {
        const struct cd_variant *variant = catalog_variant(i);
        if (text_equal(variant->pattern, workload->name) && variant->kind != CD_PEER &&
            !(variant->cpu_features & ~cpu_identify().features) &&
            !excluded_from(workload, scenario, variant)) {
            bool agrees = digest_at_all_sizes(trial, variant) == expected;
            fprintf(stderr, "%s %s %s (%s) %s\n", workload->name, scenario->name, variant->name,
                    isa_name(variant->cpu_features), agrees ? "ok" : "is WRONG");
            all_agree &= agrees;
        }
    }
    return all_agree;
}

int main(void) {
    struct failure failure;
    if (!add_builtins(&failure)) {
        fprintf(stderr, "%s\n", failure.text);
        return 1;
    }
    bool all_agree = true;
    for (size_t p = 0; catalog_pattern(p); p++) {
        for (size_t i = 0; i < catalog_pattern(p)->scenario_count; i++) {
            all_agree &= check_scenario(catalog_pattern(p), &catalog_pattern(p)->scenarios[i]);
        }
    }
    return !all_agree;
}
