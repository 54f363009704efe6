/* A branch predictor, far smaller than a processor's. A conditional branch has one weight of its
 * own and two for the paths that led to it, and is taken if their sum is not negative: a hashed
 * perceptron. An indirect branch goes where it last went after the same path. */
#ifndef HARNESS_CACHE_BRANCH_PREDICTOR_H
#define HARNESS_CACHE_BRANCH_PREDICTOR_H

#include "base/digest.h"

#include <stdbool.h>

enum { WEIGHT_BITS = 16, TARGET_BITS = 12, LARGEST_WEIGHT = 31, SURE_SUM = 8, WEIGHT_COUNT = 3 };

/* Zero is valid. */
struct branch_predictor {
    uint64_t history; /* the latest outcome is the lowest bit */
    int8_t weights[WEIGHT_COUNT][1 << WEIGHT_BITS];
    uint32_t targets[1 << TARGET_BITS];
};

static inline size_t place_by_path(const struct branch_predictor *predictor, uint32_t branch,
                                   unsigned outcomes, unsigned bits) {
    uint64_t path = predictor->history & ((UINT64_C(1) << outcomes) - 1);
    return (size_t)((path << 32 | branch) * GOLDEN_STEP >> (64 - bits));
}

/* Both learn the outcome, and return whether they had it wrong. */
static inline bool mispredicts_branch(struct branch_predictor *predictor, uint32_t branch,
                                      bool is_taken) {
    int8_t *weights[WEIGHT_COUNT] = {
        &predictor->weights[0][branch % (1 << WEIGHT_BITS)],
        &predictor->weights[1][place_by_path(predictor, branch, 8, WEIGHT_BITS)],
        &predictor->weights[2][place_by_path(predictor, branch, 24, WEIGHT_BITS)]};
    int sum = *weights[0] + *weights[1] + *weights[2], direction = is_taken ? 1 : -1;
    for (size_t i = 0; sum * direction < SURE_SUM && i < WEIGHT_COUNT; i++) {
        *weights[i] =
            (int8_t)(*weights[i] + (*weights[i] * direction < LARGEST_WEIGHT ? direction : 0));
    }
    predictor->history = predictor->history << 1 | is_taken;
    return (sum >= 0) != is_taken;
}

static inline bool mispredicts_target(struct branch_predictor *predictor, uint32_t branch,
                                      uint32_t target) {
    uint32_t *expected = &predictor->targets[place_by_path(predictor, branch, 8, TARGET_BITS)];
    bool is_wrong = *expected != target;
    *expected = target;
    predictor->history = predictor->history << 2 | target * GOLDEN_STEP >> 62;
    return is_wrong;
}

#endif
