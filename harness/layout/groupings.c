#include "layout/groupings.h"

#include <math.h>
#include <string.h>

#define LEAST_GAIN 1e-9
#define ALWAYS_HOT 0.5 /* touches for each item */
enum { MOST_PASSES = 4 };

struct grouping split_hot_from_cold(const struct cost_model *model) {
    size_t count = model->item->leaves.count;
    struct grouping grouping = {{0}};
    struct array_contents hot = {0}, cold = {0};
    for (size_t i = 0; i < count; i++) {
        grouping.of_leaf[i] = 1;
        add_leaf_to(&cold, model, i, 1);
    }
    struct grouping best = grouping;
    for (double least_cost = INFINITY;;) {
        double most = 0;
        for (size_t i = 0; i < count; i++) {
            most = grouping.of_leaf[i] == 1 ? fmax(most, touches_per_item(model->usage, i)) : most;
        }
        if (most == 0) {
            return best;
        }
        for (size_t i = 0; i < count; i++) {
            if (grouping.of_leaf[i] == 1 &&
                touches_per_item(model->usage, i) >= fmin(most, ALWAYS_HOT)) {
                grouping.of_leaf[i] = 0;
                add_leaf_to(&cold, model, i, -1);
                add_leaf_to(&hot, model, i, 1);
            }
        }
        double cost = array_cost(&hot, model) + array_cost(&cold, model);
        best = cost < least_cost ? grouping : best;
        least_cost = fmin(cost, least_cost);
    }
}

/* Returns the cost of its arrays. */
static double split_if_it_pays(const struct item_field *field, const struct cost_model *model,
                               struct grouping *grouping) {
    double apart = field->children.count > 0 ? 0 : INFINITY;
    FOR_EACH(child, field->children) {
        apart += split_if_it_pays(*child, model, grouping);
    }
    struct array_contents contents = {0};
    for (size_t i = 0; i < field->leaf_count; i++) {
        add_leaf_to(&contents, model, field->first_leaf + i, 1);
    }
    double whole = field->parent ? cost_at_stride(&contents, model, field->bytes) : INFINITY;
    for (size_t i = 0; whole <= apart && i < field->leaf_count; i++) {
        grouping->of_leaf[field->first_leaf + i] = (uint16_t)field->first_leaf;
    }
    return fmin(whole, apart);
}

struct grouping split_by_field(const struct cost_model *model) {
    struct grouping grouping = {{0}};
    split_if_it_pays(&model->item->root, model, &grouping);
    return grouping;
}

/* Group i starts with leaf i. The one after the last has the unused leaves, and is left alone. */
struct search {
    const struct cost_model *model;
    size_t count;
    struct grouping grouping;
    struct array_contents *groups;
    double *costs;
    double *gains; /* of merging group a into an earlier group b, at a * count + b */
};

static void find_gains_of(struct search *search, size_t group, size_t others) {
    struct array_contents both;
    for (size_t other = 0; other < others; other++) {
        double gain = 0;
        if (other != group && search->groups[other].leaves > 0 &&
            search->groups[group].leaves > 0) {
            add_contents(&both, &search->groups[group], &search->groups[other], search->model);
            gain = search->costs[group] + search->costs[other] - array_cost(&both, search->model);
        }
        search->gains[size_max(group, other) * search->count + size_min(group, other)] = gain;
    }
}

static bool merge_best_pair(struct search *search) {
    size_t best = 0;
    for (size_t i = 0; i < search->count * search->count; i++) {
        best = search->gains[i] > search->gains[best] ? i : best;
    }
    if (best == 0 || search->gains[best] < LEAST_GAIN) {
        return false;
    }
    size_t from = best / search->count, into = best % search->count;
    add_contents(&search->groups[into], &search->groups[into], &search->groups[from],
                 search->model);
    search->groups[from] = (struct array_contents){0};
    search->costs[into] = array_cost(&search->groups[into], search->model);
    search->costs[from] = 0;
    for (size_t i = 0; i < search->count; i++) {
        uint16_t *group = &search->grouping.of_leaf[i];
        *group = *group == from ? (uint16_t)into : *group;
    }
    find_gains_of(search, from, search->count);
    find_gains_of(search, into, search->count);
    return true;
}

static void change_group(struct search *search, size_t group, size_t leaf, int sign) {
    add_leaf_to(&search->groups[group], search->model, leaf, sign);
    search->costs[group] = array_cost(&search->groups[group], search->model);
}

/* An empty group is tried too. Returns whether the leaf has moved. */
static bool move_to_best_group(struct search *search, size_t leaf) {
    size_t home = search->grouping.of_leaf[leaf], best = home;
    double least = search->costs[home];
    change_group(search, home, leaf, -1);
    least -= search->costs[home] + LEAST_GAIN;
    bool has_tried_empty = false;
    for (size_t group = 0; group < search->count; group++) {
        struct array_contents *contents = &search->groups[group];
        if (contents->leaves > 0 || !has_tried_empty) {
            has_tried_empty |= contents->leaves == 0;
            add_leaf_to(contents, search->model, leaf, 1);
            double added = array_cost(contents, search->model) - search->costs[group];
            add_leaf_to(contents, search->model, leaf, -1);
            best = added < least ? group : best;
            least = fmin(least, added);
        }
    }
    change_group(search, best, leaf, 1);
    search->grouping.of_leaf[leaf] = (uint16_t)best;
    return best != home;
}

struct grouping search_grouping(const struct cost_model *model) {
    size_t count = model->item->leaves.count;
    struct search search = {model, count, .groups = must_allocate(count, sizeof *search.groups),
                            must_allocate(count, sizeof(double)),
                            must_allocate(count * count, sizeof(double))};
    for (size_t i = 0; i < count; i++) {
        bool is_used = touches_per_item(model->usage, i) > 0;
        search.grouping.of_leaf[i] = (uint16_t)(is_used ? i : count);
        if (is_used) {
            change_group(&search, i, i, 1);
            find_gains_of(&search, i, i);
        }
    }
    while (merge_best_pair(&search)) {
    }
    bool has_moved = true;
    for (size_t pass = 0; has_moved && pass < MOST_PASSES; pass++) {
        has_moved = false;
        for (size_t i = 0; i < count; i++) {
            has_moved |= search.grouping.of_leaf[i] < count && move_to_best_group(&search, i);
        }
    }
    free(search.groups);
    free(search.costs);
    free(search.gains);
    return search.grouping;
}

static bool add_to_group(struct grouping *grouping, size_t group, const char *path,
                         const struct item *item, struct arena *arena, struct failure *failure) {
    const struct item_field *field = &item->root;
    char *rest = arena_copy(arena, path, strlen(path) + 1);
    for (const char *name; (name = text_split(&rest, '.'));) {
        if (field->children.count == 0) {
            return FAIL(failure, "%s cannot be split: it is %s", field->path,
                        text_or(why_kept_whole(field, arena), "a single value, or unused"));
        }
        field = field_member(field, name);
        if (!field) {
            return FAIL(failure, "%s has no field %s", item->name, path);
        }
    }
    for (size_t i = field->first_leaf; i < field->first_leaf + field->leaf_count; i++) {
        if (grouping->of_leaf[i] != 0 && grouping->of_leaf[i] != group) {
            return FAIL(failure, "%s is in two lists", field_title(item->leaves.items[i], arena));
        }
        grouping->of_leaf[i] = (uint16_t)group;
    }
    return true;
}

bool parse_grouping(struct grouping *grouping, const char *lists, const struct item *item,
                    struct arena *arena, struct failure *failure) {
    *grouping = (struct grouping){{0}};
    size_t group = 0;
    bool is_in_list = false, starts_list = false;
    while (*(lists += strspn(lists, " ,\""))) {
        size_t length = strcspn(lists, " ,\"()");
        if (length == 0 ? is_in_list != (*lists == ')') : !is_in_list) {
            return FAIL(failure, "write each list of fields in brackets, as in (pos, vel), (hp)");
        }
        group += length > 0 && starts_list;
        starts_list = *lists == '(';
        is_in_list = *lists != ')';
        if (length > 0 &&
            !add_to_group(grouping, group, arena_format(arena, "%.*s", (int)length, lists), item,
                          arena, failure)) {
            return false;
        }
        lists += size_max(length, 1);
    }
    return !is_in_list || FAIL(failure, "the last list of fields has no closing bracket");
}
