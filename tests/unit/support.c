#include "support.h"

#include "base/os/cpu.h"
#include "base/os/files.h"
#include "race/catalog/catalog.h"

#include <ftw.h>
#include <math.h>
#include <stdlib.h>

/* Every test starts with the catalog that the program has. */
__attribute__((constructor)) static void fill_catalog(void) {
    if (!add_builtins(&(struct failure){{0}})) {
        abort();
    }
}

void check_near(double value, double expected, double tolerance, const char *file, int line) {
    if (!(fabs(value - expected) <= tolerance)) {
        fail_msg("%s:%d: %.9g is not within %g of %.9g", file, line, value, tolerance, expected);
    }
}

static void *allocate(void *context, size_t bytes, size_t alignment) {
    struct test_allocator *allocator = context;
    void *block = NULL;
    if (++allocator->allocations == allocator->failing ||
        posix_memalign(&block, size_max(alignment, 16), bytes) != 0) {
        return NULL;
    }
    allocator->blocks++;
    allocator->bytes += bytes;
    return memset(block, 0xcd, bytes);
}

static void release(void *context, void *block, size_t bytes) {
    struct test_allocator *allocator = context;
    allocator->blocks--;
    allocator->bytes -= bytes;
    free(block);
}

void test_allocator_start(struct test_allocator *allocator, size_t failing) {
    *allocator = (struct test_allocator){{allocate, release, allocator}, .failing = failing};
}

const struct workload *workload_named(const char *pattern) {
    const struct workload *workload = NULL;
    assert_true(find_pattern(pattern, &workload, &(struct failure){{0}}));
    return workload;
}

struct variant_list runnable_builds(const char *pattern) {
    struct variant_list list = {0};
    unsigned features = cpu_identify().features;
    for (size_t i = 0; catalog_variant(i); i++) {
        const struct cd_variant *build = catalog_variant(i);
        if (text_equal(build->pattern, pattern) && !(build->cpu_features & ~features) &&
            !build->missing) {
            list.variants[list.count++] = build;
        }
    }
    assert_true(list.count > 1);
    return list;
}

void for_each_build(const char *pattern,
                    void (*body)(const void *operations, const struct cd_allocator *allocator)) {
    struct variant_list builds = runnable_builds(pattern);
    for (size_t i = 0; i < builds.count; i++) {
        print_message("%s (%s)\n", builds.variants[i]->name,
                      isa_name(builds.variants[i]->cpu_features));
        struct test_allocator allocator;
        test_allocator_start(&allocator, 0);
        body(builds.variants[i]->operations, &allocator.base);
        assert_int_equal(allocator.blocks, 0);
        assert_int_equal(allocator.bytes, 0);
    }
}

struct trial trial_named(const char *pattern, const char *scenario, size_t n,
                         const char *settings) {
    const struct workload *workload = workload_named(pattern);
    size_t index = 0;
    while (!text_equal(workload->scenarios[index].name, scenario)) {
        assert_true(++index < workload->scenario_count);
    }
    struct trial trial = trial_make(workload, &workload->scenarios[index], 7, NULL);
    trial.n = n;
    char *copy = must_copy(settings, strlen(settings) + 1, 1);
    for (char *rest = copy; rest && *rest;) {
        size_t parameter = parameter_index(workload, strsep(&rest, "="));
        assert_true(parameter < parameter_count(workload));
        assert_true(parameter_parse(parameter_at(workload, parameter), strsep(&rest, " "),
                                    &trial.values[parameter], &(struct failure){{0}}));
    }
    free(copy);
    return trial;
}

void direct_run_open(struct direct_run *direct_run, struct trial trial,
                     const struct cd_variant *variant, size_t failing) {
    *direct_run = (struct direct_run){.trial = trial};
    test_allocator_start(&direct_run->allocator, failing);
    direct_run->world = trial.workload->make_world(&direct_run->trial);
    direct_run->context = (struct workload_context){.trial = &direct_run->trial,
                                                    .world = direct_run->world,
                                                    .variant = variant,
                                                    .allocator = &direct_run->allocator.base,
                                                    .input = &direct_run->input,
                                                    .output = &direct_run->output,
                                                    .exported = &direct_run->exported,
                                                    .refusal = &direct_run->refusal,
                                                    .fault = &direct_run->fault};
    direct_run->run = trial.workload->open(&direct_run->context);
}

bool direct_run_play(struct direct_run *direct_run, size_t frames, size_t batch) {
    const struct workload *workload = direct_run->trial.workload;
    while (frames > 0) {
        size_t ready = workload->prepare(direct_run->run, size_min(frames, batch));
        if (ready == 0 || !workload->play(direct_run->run, ready)) {
            return false;
        }
        frames -= ready;
    }
    return true;
}

struct observer direct_run_observe(struct direct_run *direct_run, bool keeps_records) {
    struct observer observer = {.keeps_records = keeps_records};
    direct_run->trial.workload->observe(direct_run->run, &observer);
    return observer;
}

void direct_run_close(struct direct_run *direct_run) {
    if (direct_run->run) {
        direct_run->trial.workload->close(direct_run->run);
    }
    direct_run->trial.workload->free_world(direct_run->world);
    buffer_free(&direct_run->input);
    buffer_free(&direct_run->output);
    buffer_free(&direct_run->exported);
    assert_int_equal(direct_run->allocator.blocks, 0);
    assert_int_equal(direct_run->allocator.bytes, 0);
}

struct word make_tree(const char *const *files) {
    struct word root = {"tree-XXXXXX"};
    assert_non_null(mkdtemp(root.text));
    struct failure failure;
    for (; files && *files; files += 2) {
        char path[256];
        snprintf(path, sizeof path, "%s/%.*s", root.text, (int)(path_basename(*files) - *files),
                 *files);
        assert_true(make_folders(path, &failure));
        text_append(path, sizeof path, "%s", path_basename(*files));
        assert_true(file_replace(path, files[1], strlen(files[1]), &failure));
    }
    return root;
}

static int remove_path(const char *path, const struct stat *status __attribute__((unused)),
                       int kind __attribute__((unused)), struct FTW *walk __attribute__((unused))) {
    return remove(path);
}

void remove_tree(struct word root) {
    nftw(root.text, remove_path, 8, FTW_DEPTH);
}
