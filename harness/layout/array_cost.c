#include "layout/array_cost.h"

#include <math.h>

/* Lines at a steady stride are prefetched, but less well than a run. */
#define STRIDED_LINE_COST 1.5
/* The second line of an element is fetched while the first is. */
#define NEXT_LINE_SHARE 0.6
/* An array of smaller elements fits into a nearer cache. */
#define COST_OF_DOUBLED_SIZE 0.08
/* Of the address, and of a stream for the prefetcher. */
#define COST_OF_AN_ARRAY 0.02
/* More padding costs more room in the caches than it saves in lines. */
enum { BYTES_FOR_ONE_OF_PADDING = 6 };

void add_leaf_to(struct array_contents *contents, const struct cost_model *model, size_t leaf,
                 int sign) {
    contents->leaves += sign;
    contents->bytes += sign * (double)model->item->leaves.items[leaf]->bytes;
    for (size_t s = 0; s < model->usage->system_count; s++) {
        const struct system_usage *system = &model->usage->systems[s];
        for (size_t k = 0; system->leaves[leaf].touches > 0 && k < system->kind_count; k++) {
            if (has_leaf(&system->kinds[k].leaves, leaf)) {
                contents->touched[s][k].leaves += (float)sign;
                contents->touched[s][k].bytes += (float)(sign * ceil(system->leaves[leaf].bytes));
            }
        }
    }
}

void add_contents(struct array_contents *sum, const struct array_contents *a,
                  const struct array_contents *b, const struct cost_model *model) {
    sum->leaves = a->leaves + b->leaves;
    sum->bytes = a->bytes + b->bytes;
    for (size_t s = 0; s < model->usage->system_count; s++) {
        for (size_t k = 0; k < model->usage->systems[s].kind_count; k++) {
            sum->touched[s][k].leaves = a->touched[s][k].leaves + b->touched[s][k].leaves;
            sum->touched[s][k].bytes = a->touched[s][k].bytes + b->touched[s][k].bytes;
        }
    }
}

/* Fields that are used together get ordered next to each other, so few others lie between them. */
static double lines_in_a_visit(double leaves, double bytes, const struct array_contents *contents,
                               size_t stride) {
    double span = bytes + (contents->bytes - bytes) * (leaves - 1) / (4 * (leaves + 1));
    double lines = LINE_BYTES % stride == 0 ? 1
                   : stride % LINE_BYTES == 0
                       ? fmax(1, fmin(ceil(span / LINE_BYTES), 0.5 + span / LINE_BYTES))
                       : 1 + fmax(0, span - 4) / LINE_BYTES;
    return fmin(lines, leaves + bytes / LINE_BYTES);
}

static double cost_in_system(const struct array_contents *contents, const struct cost_model *model,
                             size_t index, size_t stride) {
    const struct system_usage *system = &model->usage->systems[index];
    double chance = 0, lines = 0, leaves = 0;
    for (size_t k = 0; k < system->kind_count; k++) {
        double touched = contents->touched[index][k].leaves;
        if (touched > 0) {
            double share = system->kinds[k].share;
            chance += share;
            leaves += share * touched;
            lines += share *
                     lines_in_a_visit(touched, contents->touched[index][k].bytes, contents, stride);
        }
    }
    if (chance == 0) {
        return 0;
    }
    double all_lines = (double)stride / LINE_BYTES;
    double scattered =
        model->weights.scattered_line * (1 + COST_OF_DOUBLED_SIZE * log2(4 * all_lines + 0.25));
    if (system->is_random) {
        return chance * COST_OF_AN_ARRAY +
               scattered * (chance + NEXT_LINE_SHARE * (lines - chance));
    }
    double density =
        all_lines < 1 ? 1 - pow(fmax(0, 1 - chance), 1 / all_lines) : fmin(1, lines / all_lines);
    double line_cost =
        chance > 0.9 ? fmin(STRIDED_LINE_COST, 1 / density) : fmin(scattered, 1 / density);
    return chance * COST_OF_AN_ARRAY + density * all_lines * line_cost +
           (contents->leaves > 1 ? leaves * model->weights.scalar_field : 0);
}

double cost_at_stride(const struct array_contents *contents, const struct cost_model *model,
                      size_t stride) {
    double cost = 0;
    for (size_t s = 0; s < model->usage->system_count; s++) {
        cost +=
            model->usage->systems[s].visits_per_item * cost_in_system(contents, model, s, stride);
    }
    return cost;
}

size_t padded_stride(size_t bytes) {
    size_t power = 1;
    while (power < size_min(bytes, LINE_BYTES)) {
        power *= 2;
    }
    return round_up(bytes, power) - bytes <= bytes / BYTES_FOR_ONE_OF_PADDING
               ? round_up(bytes, power)
               : bytes;
}

double array_cost(const struct array_contents *contents, const struct cost_model *model) {
    size_t bytes = (size_t)contents->bytes;
    if (bytes == 0) {
        return 0;
    }
    size_t stride = bytes > 4 && contents->leaves > 1 ? round_up(bytes, 4) : bytes;
    double cost = cost_at_stride(contents, model, stride);
    return padded_stride(stride) == stride
               ? cost
               : fmin(cost, cost_at_stride(contents, model, padded_stride(stride)));
}
