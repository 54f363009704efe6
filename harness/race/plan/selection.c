#include "race/plan/selection.h"

#include "patterns/trace/cells.h"
#include "patterns/workload.h"
#include "race/catalog/compiler.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* --- A number that was typed with separators for thousands, such as 1,500 or 10.000. */

enum { GROUP_DIGITS = 3 };

static struct cell first_item(const char *list) {
    return (struct cell){list, strcspn(list, ",")};
}

/* NULL after the last. */
static const char *next_item(const char *list) {
    return strchr(list, ',') ? strchr(list, ',') + 1 : NULL;
}

static double value_of(struct cell item) {
    struct word text = format_word("%.*s", CELL_TEXT(item));
    double value = 0;
    parse_count(text.text, &value);
    return value;
}

/* The first item, with the items of three digits that follow it. */
static struct cell first_groups(const char *list) {
    struct cell groups = first_item(list);
    while ((list = next_item(list)) && strspn(list, "0123456789") == GROUP_DIGITS &&
           first_item(list).length == GROUP_DIGITS) {
        groups.length += 1 + GROUP_DIGITS;
    }
    return groups;
}

/* As 10,100,1000 and 100,200,300 and 50,100 are, although `groups` in it could be one number. */
static bool is_plainly_a_list(const char *list, struct cell groups) {
    bool rises = true;
    bool falls = true;
    for (const char *item = list, *next; (next = next_item(item)); item = next) {
        rises &= value_of(first_item(item)) < value_of(first_item(next)) && *next != '0';
        falls &= value_of(first_item(item)) > value_of(first_item(next)) && *next != '0';
    }
    if (groups.length < strlen(list)) {
        return rises || falls;
    }
    double step = value_of(first_item(next_item(list))) / value_of(first_item(list));
    return rises &&
           (first_item(list).length == GROUP_DIGITS || (step <= 10 && step == floor(step)));
}

/* Refuses a list of the parameter's values in which a comma or a point could be such a separator.
 */
static bool check_no_thousands(const struct parameter *parameter, const char *list,
                               struct failure *failure) {
    struct word flag = text_equal(parameter->name, "n") ? word_from("--n ")
                                                        : format_word("--set %s=", parameter->name);
    struct word room;
    for (const char *rest = list; rest; rest = next_item(rest)) {
        struct cell item = first_item(rest);
        struct cell digits = cell_ungrouped(item, ',', &room);
        if (digits.length < item.length && parameter->type == PARAMETER_INTEGER) {
            return FAIL(failure,
                        "the point in %.*s could mark decimals or thousands. For thousands, write "
                        "%s%.*s",
                        CELL_TEXT(item), flag.text, CELL_TEXT(digits));
        }
        struct cell groups = first_groups(rest);
        digits = cell_ungrouped(groups, '.', &room);
        if (digits.length < groups.length && value_of(digits) <= parameter->most &&
            !is_plainly_a_list(list, groups)) {
            return FAIL(failure,
                        "%.*s could be one number or a list. For one number, write %s%.*s and for "
                        "a list, repeat the option: %s%.*s %s%s",
                        CELL_TEXT(groups), flag.text, CELL_TEXT(digits), flag.text, CELL_TEXT(item),
                        flag.text, next_item(rest));
        }
    }
    return true;
}

/* --- Turns the selectors into what they select. */

enum { DEFAULT_SEED = 1, MOST_FRAMES = 10000000 };

/* Every JSON reader holds it exactly. */
#define LARGEST_SEED 9007199254740991.0

bool value_list_add(struct value_list *list, double value, struct failure *failure) {
    for (size_t i = 0; i < list->count; i++) {
        if (list->values[i] == value) {
            return true;
        }
    }
    if (list->count == SWEEP_LIMIT) {
        return FAIL(failure, "a list may have at most %d values", SWEEP_LIMIT);
    }
    list->values[list->count++] = value;
    return true;
}

static struct word key_of(const char *setting) {
    return format_word("%.*s", (int)strcspn(setting, "="), setting);
}

static bool parse_values(const struct parameter *parameter, const char *text,
                         struct value_list *list, struct failure *failure) {
    char *copy = must_copy(text, strlen(text) + 1, 1);
    bool valid = true;
    for (char *rest = copy; valid && rest;) {
        double value = 0;
        valid = parameter_parse(parameter, text_split(&rest, ','), &value, failure) &&
                value_list_add(list, value, failure);
    }
    free(copy);
    return valid;
}

static bool parse_typed_values(const struct parameter *parameter, const char *text,
                               struct value_list *list, struct failure *failure) {
    return check_no_thousands(parameter, text, failure) &&
           parse_values(parameter, text, list, failure);
}

bool parse_sweep(const struct workload *workload, const struct preset_sweep *sweep, bool thorough,
                 struct value_list *list, struct failure *failure) {
    const struct parameter *parameter =
        parameter_at(workload, parameter_index(workload, sweep->parameter));
    return (!sweep->quick || parse_values(parameter, sweep->quick, list, failure)) &&
           (!sweep->full || !thorough || parse_values(parameter, sweep->full, list, failure));
}

bool parse_setting(const struct workload *workload, const char *setting,
                   struct value_list lists[PARAMETER_LIMIT], struct failure *failure) {
    size_t index = parameter_index(workload, key_of(setting).text);
    const char *equals = strchr(setting, '=');
    return !equals || index == parameter_count(workload) ||
           parse_typed_values(parameter_at(workload, index), equals + 1, &lists[index], failure);
}

/* With --add and no pattern named, the patterns of the added variants are meant. */
static bool is_meant(const struct workload *workload) {
    bool meant = !added_variant(0);
    for (size_t i = 0; added_variant(i); i++) {
        meant |= text_equal(added_variant(i)->pattern, workload->name);
    }
    return meant;
}

static bool select_workloads(struct selection *selection, struct failure *failure) {
    const struct names *named = &selection->selectors->patterns;
    for (size_t i = 0; named->count ? i < named->count : catalog_pattern(i) != NULL; i++) {
        const struct workload *workload = NULL;
        if (!find_pattern(named->count ? named->items[i] : catalog_pattern(i)->name, &workload,
                          failure)) {
            return is_source_file(named->items[i]) &&
                   FAIL(failure, "%s is a file, not a pattern; write --add %s", named->items[i],
                        named->items[i]);
        }
        bool suits_recording = !selection->recording || workload->replay_header;
        if (named->count && !suits_recording) {
            describe_failure(failure,
                             "%s takes no trace. The patterns that do are:", workload->name);
            for (size_t j = 0; catalog_pattern(j); j++) {
                if (catalog_pattern(j)->replay_header) {
                    SAY(failure, " %s", catalog_pattern(j)->name);
                }
            }
            return false;
        }
        if (suits_recording && (named->count || is_meant(workload)) &&
            !(named->count && names_contain(&(struct names){named->items, i}, workload->name))) {
            selection->workloads[selection->workload_count++] = workload;
        }
    }
    bool any_meant = false;
    for (size_t i = 0; i < selection->workload_count; i++) {
        any_meant |= is_meant(selection->workloads[i]);
    }
    return any_meant ||
           FAIL(failure, "%s is a variant of %s, which %s", added_variant(0)->name,
                added_variant(0)->pattern, named->count ? "is not selected" : "takes no trace");
}

struct vocabulary {
    struct choices variants, scenarios, parameters;
};

static void add_names_of(struct vocabulary *known, const struct workload *workload, bool timed) {
    struct variant_list variants = variants_of(workload, 0);
    for (size_t i = 0; i < variants.count; i++) {
        choices_add(&known->variants, variants.variants[i]->name);
    }
    for (size_t i = 0; i < workload->scenario_count; i++) {
        if (!timed || !workload->scenarios[i].edge_cases) {
            choices_add(&known->scenarios, workload->scenarios[i].name);
        }
    }
    for (size_t i = 0; i < parameter_count(workload); i++) {
        choices_add(&known->parameters, parameter_at(workload, i)->name);
    }
}

static bool all_known(const struct choices *choices, const char *what, const struct names *names,
                      struct failure *failure) {
    for (size_t i = 0; i < names->count; i++) {
        if (!choose(choices, what, names->items[i], NULL, failure)) {
            return false;
        }
    }
    return true;
}

static bool check_setting(struct selection *selection, const struct choices *keys,
                          const char *setting, const struct parameter *size,
                          struct failure *failure) {
    struct word key = key_of(setting);
    const char *equals = strchr(setting, '=');
    if (!equals) {
        return FAIL(failure, "--set takes key=value[,value...], not '%.80s'", setting);
    }
    if (text_equal(key.text, size->name)) {
        return parse_typed_values(size, equals + 1, &selection->sizes, failure);
    }
    if (!choose(keys, "parameter", key.text, NULL, failure)) {
        return false;
    }
    bool has_effect = false;
    for (size_t i = 0; i < selection->workload_count; i++) {
        const struct workload *workload = selection->workloads[i];
        size_t index = parameter_index(workload, key.text);
        has_effect |= index < parameter_count(workload) &&
                      !(selection->recording && parameter_at(workload, index)->shapes_input);
    }
    return has_effect ||
           FAIL(failure, "%s shapes generated input, so it has no effect with --trace", key.text);
}

static bool check_names(struct selection *selection, const struct parameter *size, bool timed,
                        struct failure *failure) {
    const struct selectors *selectors = selection->selectors;
    struct vocabulary known = {0};
    for (size_t i = 0; i < selection->workload_count; i++) {
        add_names_of(&known, selection->workloads[i], timed);
    }
    if (!all_known(&known.variants, "variant", &selectors->variants, failure) ||
        (selectors->baseline &&
         !choose(&known.variants, "baseline", selectors->baseline, NULL, failure))) {
        return false;
    }
    if (selectors->baseline && selectors->variants.count &&
        !names_contain(&selectors->variants, selectors->baseline)) {
        return FAIL(failure, "the baseline %s must be one of those in --variant",
                    selectors->baseline);
    }
    if (selectors->variants.count > ENTRY_LIMIT / 2) {
        return FAIL(failure, "--variant takes at most %d names", ENTRY_LIMIT / 2);
    }
    for (size_t i = 0; selection->recording && i < selectors->scenarios.count; i++) {
        if (!text_equal(selectors->scenarios.items[i], recording_scenario.name)) {
            return FAIL(failure,
                        "a trace takes the place of a scenario; leave out --scenario or --trace");
        }
    }
    if (!selection->recording &&
        !all_known(&known.scenarios, "scenario", &selectors->scenarios, failure)) {
        return false;
    }
    for (size_t i = 0; i < selectors->settings.count; i++) {
        if (!check_setting(selection, &known.parameters, selectors->settings.items[i], size,
                           failure)) {
            return false;
        }
    }
    choices_add(&known.parameters, size->name);
    return !selectors->crossover ||
           choose(&known.parameters, "parameter", selectors->crossover, NULL, failure);
}

bool selection_make(struct selection *selection, const struct selectors *selectors,
                    const struct recording *recording, bool timed, struct failure *failure) {
    const struct parameter size = {
        .name = "n", .type = PARAMETER_INTEGER, .least = timed ? 1 : 0, .most = MOST_ITEMS};
    const struct parameter seed = {
        .name = "--seed", .type = PARAMETER_INTEGER, .most = LARGEST_SEED};
    const struct parameter frames = {
        .name = "--frames", .type = PARAMETER_INTEGER, .least = 1, .most = MOST_FRAMES};
    *selection = (struct selection){.selectors = selectors, .recording = recording};
    double seed_value = DEFAULT_SEED;
    double frames_value = 0;
    if ((selectors->seed && !parameter_parse(&seed, selectors->seed, &seed_value, failure)) ||
        (selectors->frames &&
         !parameter_parse(&frames, selectors->frames, &frames_value, failure))) {
        return false;
    }
    selection->seed = (uint64_t)seed_value;
    selection->frames = (size_t)frames_value;
    for (size_t i = 0; i < selectors->sizes.count; i++) {
        if (!check_no_thousands(&size, selectors->sizes.items[i], failure)) {
            return false;
        }
        if (!parse_values(&size, selectors->sizes.items[i], &selection->sizes, failure)) {
            return FAIL(failure, "%s. Write sizes as in --n 1000,64k,1M", failure->text);
        }
    }
    if (!select_workloads(selection, failure) || !check_names(selection, &size, timed, failure)) {
        return false;
    }
    return !recording || selection->sizes.count == 0 ||
           FAIL(failure, "a trace decides the size; leave out --n or --trace");
}
