#include "race/catalog/user_patterns.h"

#include "patterns/trial.h"
#include "race/catalog/catalog.h"
#include "race/catalog/user_duel.h"

#include <math.h>

/* Until the cases have been surveyed. */
enum { ASSUMED_ITEM_BYTES = 64 };
enum { LONGEST_ITEM_WORD = 24 };

struct user_pattern *user_pattern_of(const struct workload *workload) {
    return workload->open == user_duel_workload.open ? (struct user_pattern *)workload : NULL;
}

static const struct workload *pattern_called(const char *name) {
    const struct workload *workload = NULL;
    return find_pattern(name, &workload, &(struct failure){{0}}) ? workload : NULL;
}

bool check_user_pattern_name(const char *name, struct failure *failure) {
    const struct workload *known = pattern_called(name);
    return check_identifier("pattern", name, failure) &&
           (!known || user_pattern_of(known) ||
            FAIL(failure, "%s is a built-in pattern; give your duel another name, such as my_%s",
                 name, name));
}

struct user_pattern *user_pattern_for_case(const struct cd_declaration *declaration,
                                           const char *file, struct failure *failure) {
    if (!check_user_pattern_name(declaration->pattern, failure)) {
        return NULL;
    }
    if (pattern_called(declaration->pattern)) {
        return user_pattern_of(pattern_called(declaration->pattern));
    }
    struct user_pattern *pattern = arena_allocate(catalog_arena(), 1, sizeof *pattern);
    pattern->scenario = (struct scenario){"default", "the frames of the cases", .headline = true};
    pattern->parameters[THREADS_INDEX] = (struct parameter)THREADS_PARAMETER;
    pattern->parameters[THREADS_INDEX].summary = "the cores that a case's threads may use";
    struct workload *workload = &pattern->workload;
    *workload = user_duel_workload;
    workload->name = declaration->pattern;
    workload->summary = "a duel of your own";
    workload->file = text_or(arena_text(catalog_arena(), path_basename(file)), "?");
    workload->plain = declaration->name;
    workload->item = "item";
    workload->items = "items";
    workload->item_bytes = ASSUMED_ITEM_BYTES;
    workload->sizes.least = 1;
    workload->scenarios = &pattern->scenario;
    workload->scenario_count = 1;
    workload->parameters = pattern->parameters;
    workload->parameter_count = 1;
    workload->sweeps = pattern->sweeps;
    return catalog_add_pattern(workload, failure) ? pattern : NULL;
}

static struct user_pattern *find_declared(const char *macro, const char *name,
                                          struct failure *failure) {
    const struct workload *workload = pattern_called(name);
    if (workload && user_pattern_of(workload)) {
        return user_pattern_of(workload);
    }
    describe_failure(failure, "%s is for the pattern %.80s, which has no CD_CASE", macro, name);
    for (size_t i = 0, found = 0; catalog_pattern(i); i++) {
        if (user_pattern_of(catalog_pattern(i))) {
            SAY(failure, "%s %s", found++ ? "," : ". There are cases of", catalog_pattern(i)->name);
        }
    }
    return NULL;
}

static bool check_range(const struct parameter *parameter, struct failure *failure) {
    const double values[] = {parameter->default_value, parameter->least, parameter->most};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        if (!isfinite(values[i]) || (parameter->type == PARAMETER_INTEGER &&
                                     (values[i] < 0 || values[i] != floor(values[i])))) {
            return FAIL(failure, "the parameter %s takes %s, not %g", parameter->name,
                        parameter->type == PARAMETER_INTEGER ? "whole numbers from 0 up"
                                                             : "finite numbers",
                        values[i]);
        }
    }
    if (parameter->default_value < parameter->least || parameter->default_value > parameter->most) {
        return FAIL(failure,
                    "the parameter %s has the default %g, which is not from %g to %g. "
                    "The order is default, least, most",
                    parameter->name, parameter->default_value, parameter->least, parameter->most);
    }
    return !parameter->counts_threads ||
           (parameter->least >= 1 && parameter->most <= THREAD_LIMIT) ||
           FAIL(failure, "the parameter threads must be from 1 to %d", THREAD_LIMIT);
}

/* As it will be written down. A float such as 0.2f has digits that its author did not mean. */
static double as_written(double value) {
    bool was_float = (double)(float)value == value && value != floor(value);
    return strtod(format_word(was_float ? "%.7g" : "%.15g", value).text, NULL);
}

static struct parameter parameter_from(const struct cd_parameter_range *range) {
    const char *name = range->declaration.name;
    bool counts_threads = text_equal(name, "threads");
    double least = as_written(range->least);
    double most = as_written(range->most);
    return (struct parameter){name,
                              text_or(arena_text(catalog_arena(), range->summary), name),
                              range->is_integer || counts_threads ? PARAMETER_INTEGER
                                                                  : PARAMETER_REAL,
                              as_written(range->default_value),
                              least,
                              most,
                              .corners = {least, most},
                              .counts_threads = counts_threads};
}

/* Its ends are where the full preset and --crossover start. */
static void add_sweep(struct user_pattern *pattern, const struct parameter *parameter) {
    pattern->sweeps[pattern->workload.sweep_count++] = (struct preset_sweep){
        pattern->scenario.name, parameter->name,
        .full = arena_text(catalog_arena(),
                           format_word("%.15g,%.15g", parameter->least, parameter->most).text)};
}

bool declare_parameter(const struct cd_parameter_range *range, struct failure *failure) {
    struct user_pattern *pattern =
        find_declared("a CD_PARAMETER", range->declaration.pattern, failure);
    struct parameter parameter = parameter_from(range);
    if (!pattern || !check_identifier("parameter", parameter.name, failure) ||
        !check_range(&parameter, failure)) {
        return false;
    }
    struct workload *workload = &pattern->workload;
    size_t index = parameter_index(workload, parameter.name);
    bool is_known = index < parameter_count(workload);
    if (text_equal(parameter.name, "n") || (is_known && index >= workload->parameter_count)) {
        return FAIL(failure, "every pattern has a parameter called %s; choose another name%s",
                    parameter.name, is_known ? "" : ", or read it with cd_size");
    }
    if (is_known && (index != THREADS_INDEX || pattern->declares_threads)) {
        const struct parameter *known = &pattern->parameters[index];
        return (known->default_value == parameter.default_value && known->type == parameter.type &&
                known->least == parameter.least && known->most == parameter.most) ||
               FAIL(failure, "the parameter %s is declared twice, with different values",
                    parameter.name);
    }
    if (!is_known && parameter_count(workload) == PARAMETER_LIMIT) {
        return FAIL(failure, "a duel can have at most %zu parameters, and %s is one more",
                    workload->parameter_count - 1, parameter.name);
    }
    pattern->parameters[is_known ? index : workload->parameter_count++] = parameter;
    pattern->declares_threads |= parameter.counts_threads;
    pattern->scenario.threaded |= parameter.counts_threads;
    add_sweep(pattern, &parameter);
    return true;
}

static const char *plural_of(const char *noun, struct arena *arena) {
    size_t length = strlen(noun);
    const char *end = noun + length - size_min(length, 2);
    if (length > 1 && end[1] == 'y' && !strchr("aeiou", end[0])) {
        return arena_format(arena, "%.*sies", (int)length - 1, noun);
    }
    bool hisses = length > 1 && (strchr("sxz", end[1]) || (strchr("cs", end[0]) && end[1] == 'h'));
    return arena_format(arena, hisses ? "%ses" : "%ss", noun);
}

bool declare_pattern(const struct cd_pattern *about, struct failure *failure) {
    struct user_pattern *pattern = find_declared("CD_DUEL", about->declaration.pattern, failure);
    if (!pattern) {
        return false;
    }
    struct workload *workload = &pattern->workload;
    struct arena *arena = catalog_arena();
    const char *item = arena_text(arena, about->item);
    const char *items = arena_text(arena, about->items);
    if (size_max(strlen(text_or(item, "")), strlen(text_or(items, ""))) > LONGEST_ITEM_WORD) {
        return FAIL(failure, "the .item in CD_DUEL must be a word or two, of up to %d bytes",
                    LONGEST_ITEM_WORD);
    }
    workload->item = text_or(item, workload->item);
    workload->items = items ? items : plural_of(workload->item, arena);
    workload->question = arena_text(arena, about->question);
    workload->sizes =
        (struct size_range){size_max(about->least_size, 1), about->most_size, about->size_multiple};
    size_t smallest = nearest_size(workload, 0);
    return (smallest >= workload->sizes.least && smallest <= MOST_ITEMS) ||
           FAIL(failure, "no size fits the least_size, most_size and size_multiple in CD_DUEL");
}
