#include "conclusions.h"

#include "budget_json.h"
#include "sweep_json.h"
#include "text.h"

struct conclusions {
    double budget_ns;
    json_t *sweeps;
    json_t *budgets, *budgets_of_one_size;
};

static void conclude(void *context, const struct series *series) {
    const struct conclusions *conclusions = context;
    if (series_varies(series)) {
        json_array_append_new(conclusions->sweeps, sweep_to_json(series));
    }
    if (conclusions->budget_ns > 0 && text_equal(series->parameter, "n")) {
        json_array_append_new(series_varies(series) ? conclusions->budgets
                                                    : conclusions->budgets_of_one_size,
                              budget_to_json(series, conclusions->budget_ns));
    }
}

void draw_conclusions(json_t *results) {
    struct conclusions found = {number_at(results, "budget_ns"), json_array(), json_array(),
                                json_array()};
    for_each_series(json_object_get(results, "duels"), conclude, &found);
    put(results, "sweeps", found.sweeps);
    /* One size says little, so it is given only where there is nothing better. */
    if (json_array_size(found.budgets) == 0) {
        json_array_extend(found.budgets, found.budgets_of_one_size);
    }
    put(results, "budgets", found.budgets);
    json_decref(found.budgets_of_one_size);
}
