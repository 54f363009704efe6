/* What the unit tests share. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include "patterns/trial.h"
#include "race/catalog/catalog.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

/* The successors of its deprecated assertions are not in cmocka 1.1. The spelling is its own. */
#define CMOCKA_DISABLE_DEPRECTATION_WARNINGS
#include <cmocka.h>

#define TEST(name) static void name(void **fixture __attribute__((unused)))

#define assert_near(value, expected, tolerance)                                                    \
    check_near(value, expected, tolerance, __FILE__, __LINE__)
void check_near(double value, double expected, double tolerance, const char *file, int line);

/* Makes a folder of files. `files` has paths and contents in turn, and ends with NULL. */
struct word make_tree(const char *const *files);
void remove_tree(struct word root);

/* On malloc, so that ASan sees each block. */
struct test_allocator {
    struct cd_allocator base;
    size_t allocations, blocks, bytes;
    size_t failing; /* the number of the allocation that fails, from 1; or 0 */
};

void test_allocator_start(struct test_allocator *allocator, size_t failing);

const struct workload *workload_named(const char *pattern);

/* Every build of a pattern's variants that this processor can run. */
struct variant_list runnable_builds(const char *pattern);

/* Runs `body` on each with a fresh allocator, and checks that it leaks nothing. */
void for_each_build(const char *pattern,
                    void (*body)(const void *operations, const struct cd_allocator *allocator));

/* `settings` is as in "active=0.1 churn=0". */
struct trial trial_named(const char *pattern, const char *scenario, size_t n, const char *settings);

/* A variant playing a trial in this process. Must not move. */
struct direct_run {
    struct trial trial;
    struct test_allocator allocator;
    struct buffer input, output, exported;
    struct failure refusal, fault;
    struct workload_context context;
    void *world, *run;
};

/* `run` is NULL if an allocation failed. */
void direct_run_open(struct direct_run *direct_run, struct trial trial,
                     const struct cd_variant *variant, size_t failing);
/* Prepares `batch` frames at a time. */
bool direct_run_play(struct direct_run *direct_run, size_t frames, size_t batch);
struct observer direct_run_observe(struct direct_run *direct_run, bool keeps_records);
/* Checks that nothing leaked. */
void direct_run_close(struct direct_run *direct_run);

#endif
