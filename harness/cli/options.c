#include "cli/options.h"

#include "cli/thousands.h"

#include <ctype.h>
#include <stdlib.h>

static void names_add(struct names *names, const char *name) {
    const char **items = realloc(names->items, (names->count + 1) * sizeof *items);
    if (!items) {
        out_of_memory();
    }
    items[names->count++] = name;
    names->items = items;
}

static char *keep_copy(struct options *options, const char *text) {
    char *copy = must_copy(text, strlen(text) + 1, 1);
    names_add(&options->owned, copy);
    return copy;
}

static bool find_option(const char *flag, option_set allowed, enum option *option,
                        struct failure *failure) {
    if (text_equal(flag, "-h") || (text_equal(flag, "-o") && allowed & ONLY(OPTION_OUTPUT))) {
        *option = flag[1] == 'h' ? OPTION_HELP : OPTION_OUTPUT;
        return true;
    }
    struct choices choices = {0};
    enum option options[OPTION_COUNT];
    for (enum option i = 0; i < OPTION_COUNT; i++) {
        if ((allowed | ONLY(OPTION_HELP)) & ONLY(i)) {
            options[choices.count] = i;
            choices_add(&choices, option_specs[i].flag);
        }
    }
    size_t index = 0;
    if (!choose(&choices, "option", flag, &index, failure)) {
        return false;
    }
    *option = options[index];
    return true;
}

static bool add_value(struct options *options, enum option option, char *value,
                      struct failure *failure) {
    struct names *given = &options->given[option];
    enum option_form form = option_specs[option].form;
    if ((form == FORM_SINGLE || form == FORM_OPTIONAL || form == FORM_TIME || form == FORM_PATH) &&
        given->count > 0) {
        return FAIL(failure, "%s is given twice", option_specs[option].flag);
    }
    if (option == OPTION_N || option == OPTION_SET) {
        struct message doubt = doubt_thousands(option_specs[option].flag, value);
        if (*doubt.text) {
            names_add(&options->doubts, keep_copy(options, doubt.text));
        }
    }
    while (value) {
        const char *item = form == FORM_LIST ? text_split(&value, ',') : value;
        value = form == FORM_LIST ? value : NULL;
        if (!*item && form != FORM_OPTIONAL) {
            return FAIL(failure, "%s has an empty value; it takes %s", option_specs[option].flag,
                        option_specs[option].placeholder);
        }
        names_add(given, item);
    }
    return true;
}

static bool starts_like_a_number(const char *text) {
    text += *text == '-' || *text == '+';
    return isdigit((unsigned char)*text) || *text == '.';
}

/* As in `profile ./game --frames 60`, with no `--` to say that this is meant. */
static void doubt_late_option(struct options *options, const char *argument, option_set allowed) {
    for (enum option i = 0; i < OPTION_COUNT; i++) {
        if (allowed & ONLY(i) && text_equal(argument, option_specs[i].flag)) {
            struct message doubt = {{0}};
            text_append(doubt.text, sizeof doubt.text,
                        "%s comes after the program, so it is passed to the program. Options for "
                        "cacheduel go before the program",
                        argument);
            names_add(&options->doubts, keep_copy(options, doubt.text));
        }
    }
}

bool options_parse(struct options *options, const char *const *arguments, size_t count,
                   option_set allowed, enum option_place place, struct failure *failure) {
    bool only_operands = place == ONLY_OPERANDS;
    for (size_t i = 0; i < count; i++) {
        char *value = keep_copy(options, arguments[i]);
        if (only_operands || value[0] != '-' || !value[1]) {
            names_add(&options->operands, value);
            doubt_late_option(options, value, allowed);
            only_operands |= place == OPTIONS_FIRST;
            continue;
        }
        if (text_equal(value, "--")) {
            only_operands = true;
            allowed = 0;
            continue;
        }
        const char *flag = text_split(&value, '=');
        enum option option = OPTION_HELP;
        if (!find_option(flag, allowed, &option, failure)) {
            if (flag[1] != '-' &&
                options->given[OPTION_TOOLCHAIN].count + options->given[OPTION_CFLAGS].count > 0) {
                describe_failure(
                    failure,
                    "%.80s is not an option. If it is for the compiler, quote it with the "
                    "rest, as in --toolchain 'gcc -O2' or --cflags '-O2 -g'",
                    flag);
            }
            return false;
        }
        if (option_specs[option].form == FORM_SWITCH) {
            if (value) {
                return FAIL(failure, "%s takes no value", flag);
            }
            names_add(&options->given[option], flag);
            continue;
        }
        if (!value && option_specs[option].form == FORM_OPTIONAL &&
            (i + 1 == count || !starts_like_a_number(arguments[i + 1]))) {
            value = keep_copy(options, "");
        }
        if (!value && (i + 1 == count || strncmp(arguments[i + 1], "--", 2) == 0)) {
            return FAIL(failure, "%s needs a value: %s", flag, option_specs[option].placeholder);
        }
        value = value ? value : keep_copy(options, arguments[++i]);
        /* The shell has split `--budget 2 ms`. */
        struct word joined = format_word("%s %s", value, i + 1 < count ? arguments[i + 1] : "");
        if (option_specs[option].form == FORM_TIME && parse_duration(joined.text, &(double){0})) {
            value = keep_copy(options, joined.text);
            i++;
        }
        if (!add_value(options, option, value, failure)) {
            return false;
        }
    }
    return true;
}

void options_free(struct options *options) {
    for (size_t i = 0; i < options->owned.count; i++) {
        free((char *)options->owned.items[i]);
    }
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        free(options->given[i].items);
    }
    free(options->owned.items);
    free(options->operands.items);
    free(options->doubts.items);
    *options = (struct options){0};
}

static void copy_names(struct options *options, struct names *names, const struct names *other) {
    for (size_t i = 0; i < other->count; i++) {
        names_add(names, keep_copy(options, other->items[i]));
    }
}

void options_inherit(struct options *options, const struct options *other, option_set wanted,
                     bool with_operands) {
    if (with_operands) {
        copy_names(options, &options->operands, &other->operands);
    }
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        if (wanted & ONLY(option) && options->given[option].count == 0) {
            copy_names(options, &options->given[option], &other->given[option]);
        }
    }
}

void options_move_operands(struct options *options, enum option option) {
    struct names *given = &options->given[option];
    for (size_t i = 0; i < given->count; i++) {
        names_add(&options->operands, given->items[i]);
    }
    free(given->items);
    *given = options->operands;
    options->operands = (struct names){0};
}

const char *option_flag(enum option option) {
    return option_specs[option].flag;
}

const char *option_value(const struct options *options, enum option option) {
    return options->given[option].count ? options->given[option].items[0] : NULL;
}

struct selectors options_selectors(const struct options *options) {
    return (struct selectors){.patterns = options->operands,
                              .variants = options->given[OPTION_VARIANT],
                              .scenarios = options->given[OPTION_SCENARIO],
                              .sizes = options->given[OPTION_N],
                              .settings = options->given[OPTION_SET],
                              .seed = option_value(options, OPTION_SEED),
                              .frames = option_value(options, OPTION_FRAMES),
                              .baseline = option_value(options, OPTION_BASELINE),
                              .crossover = option_value(options, OPTION_CROSSOVER)};
}

struct machine_choices options_machine_choices(const struct options *options) {
    return (struct machine_choices){.cpu = option_value(options, OPTION_CPU),
                                    .topology = option_value(options, OPTION_TOPOLOGY),
                                    .caches = option_value(options, OPTION_CACHES),
                                    .tlb = option_value(options, OPTION_TLB),
                                    .isa = option_value(options, OPTION_ISA)};
}

struct limit_choices options_limit_choices(const struct options *options) {
    return (struct limit_choices){.preset = option_value(options, OPTION_PRESET),
                                  .frame_limit = option_value(options, OPTION_FRAME_LIMIT),
                                  .budget = option_value(options, OPTION_BUDGET),
                                  .tolerance = option_value(options, OPTION_TOLERANCE)};
}

bool check_no_operands(const struct options *options, const char *command,
                       struct failure *failure) {
    return options->operands.count == 0 ||
           FAIL(failure, "%s takes only options, not '%.80s'", command, options->operands.items[0]);
}

struct names options_spell(const struct options *options, option_set wanted, bool with_folders) {
    struct names spelled = {0};
    for (size_t i = 0; i < options->operands.count; i++) {
        names_add(&spelled, options->operands.items[i]);
    }
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        for (size_t i = 0; wanted & ONLY(option) && i < options->given[option].count; i++) {
            const char *value = options->given[option].items[i];
            bool is_path =
                option_specs[option].form == FORM_PATH || option_specs[option].form == FORM_PATHS;
            names_add(&spelled, option_specs[option].flag);
            if (!*value) {
                continue;
            }
            names_add(&spelled, with_folders                      ? value
                                : ONLY(option) & COMPILER_OPTIONS ? "..."
                                : is_path                         ? path_basename(value)
                                                                  : value);
        }
    }
    return spelled;
}
