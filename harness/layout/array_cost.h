/* A quick estimate of what one array of a layout costs in a frame, from the lines that its visits
 * touch. The costs of a layout's arrays add up, so a search can try thousands of groupings. */
#ifndef HARNESS_LAYOUT_ARRAY_COST_H
#define HARNESS_LAYOUT_ARRAY_COST_H

#include "layout/layout.h"

/* In units of a cache line that is read in order. */
struct cost_weights {
    double scattered_line;
    double scalar_field; /* that a loop cannot use SIMD on, since it shares an array */
};

struct cost_model {
    const struct item *item;
    const struct usage *usage;
    struct cost_weights weights;
};

/* The leaves of an array, summed up. Zero is empty. */
struct array_contents {
    double leaves, bytes;
    struct {
        float leaves, bytes;
    } touched[SYSTEM_LIMIT][VISIT_KIND_LIMIT];
};

/* A `sign` of -1 takes it out again. */
void add_leaf_to(struct array_contents *contents, const struct cost_model *model, size_t leaf,
                 int sign);
void add_contents(struct array_contents *sum, const struct array_contents *a,
                  const struct array_contents *b, const struct cost_model *model);

/* For each item, with elements of that size. */
double cost_at_stride(const struct array_contents *contents, const struct cost_model *model,
                      size_t stride);
/* The next size at which no element straddles more lines than it must, if that is near. */
size_t padded_stride(size_t bytes);
/* With padding, if that pays. */
double array_cost(const struct array_contents *contents, const struct cost_model *model);

#endif
