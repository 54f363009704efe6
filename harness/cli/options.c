#include "cli/options.h"

#include "cli/thousands.h"

#include <ctype.h>
#include <stdlib.h>

/* An OPTIONAL value is a number, and the empty text where it was left out. */
enum form { SWITCH, SINGLE, OPTIONAL, TIME, PATH, PATHS, LIST, REPEATED };

static const struct {
    const char *flag;
    enum form form;
    const char *placeholder, *help;
} specs[OPTION_COUNT] = {
    [OPTION_VARIANT] = {"--variant", LIST, "A,B",
                        "only these variants; one named twice races itself"},
    [OPTION_SCENARIO] = {"--scenario", LIST, "S,T", "only these scenarios"},
    [OPTION_N] = {"--n", LIST, "1000,64k,1M",
                  "sizes; without --scenario, only the default one runs"},
    [OPTION_SET] = {"--set", REPEATED, "KEY=V[,V...]", "a parameter; a list sweeps it; repeatable"},
    [OPTION_SEED] = {"--seed", SINGLE, "N", "seed of the generated input (default 1)"},
    [OPTION_FRAMES] = {"--frames", SINGLE, "N", "how many frames of each trial to check"},
    [OPTION_FRAME_RANGE] = {"--frames", SINGLE, "FIRST-LAST",
                            "trace only these frames; the others are not simulated"},
    [OPTION_LIBRARY] = {"--library", PATHS, "FOLDER",
                        "charge code inlined from there to the line that called it; repeatable"},
    [OPTION_TRACE] = {"--trace", PATH, "FILE",
                      "recorded positions: a table of frame, id, x, y; - for standard input"},
    [OPTION_COLUMNS] = {"--columns", SINGLE, "x=X,y=Z",
                        "the trace's columns, by heading or number"},
    [OPTION_ADD] = {"--add", PATHS, "FILE",
                    "your own duel or variant: C, C++ or a shared library; repeatable"},
    [OPTION_CFLAGS] = {"--cflags", REPEATED, "FLAGS",
                       "compiler flags, more sources and libraries for --add"},
    [OPTION_TOOLCHAIN] = {"--toolchain", REPEATED, "'CC FLAGS'",
                          "build the variants with this, as in 'clang -O2'; repeatable"},
    [OPTION_TOLERANCE] = {"--tolerance", OPTIONAL, "[SHARE]",
                          "let floats differ by rounding: this share (default 1e-5)"},
    [OPTION_BASELINE] = {"--baseline", SINGLE, "VARIANT", "what speed-ups are relative to"},
    [OPTION_CROSSOVER] = {"--crossover", SINGLE, "KEY",
                          "narrow where the winner changes along a parameter, or n"},
    [OPTION_BUDGET] = {"--budget", TIME, "TIME",
                       "say how many items fit in a frame, as in 2ms or 60fps"},
    [OPTION_PRESET] = {"--preset", SINGLE, "quick|full", "sizes and time to spend (default quick)"},
    [OPTION_FRAME_LIMIT] = {"--frame-limit", TIME, "TIME",
                            "skip variants whose frame takes longer, as in 5s"},
    [OPTION_ISA] = {"--isa", SINGLE, "NAME",
                    "the instruction set of all variants: portable, avx2 or neon"},
    [OPTION_CPU] = {"--cpu", SINGLE, "N", "the CPU to pin to"},
    [OPTION_TOPOLOGY] = {"--topology", PATH, "FILE.xml",
                         "take cores and caches from an lstopo file"},
    [OPTION_CACHES] = {"--caches", SINGLE, "L1=48K/12,...",
                       "caches by hand, each as SIZE[/WAYS[/LINE]]"},
    [OPTION_TLB] = {"--tlb", SINGLE, "1536/12/4K",
                    "the simulated TLB's entries, ways and page size"},
    [OPTION_INTO] = {"--into", PATH, "FILE", "add to the results of a run, in place of a new file"},
    [OPTION_OUTPUT] = {"--output", PATH, "PATH",
                       "where to write, or - for results on standard output; -o for short"},
    [OPTION_RESUME] = {"--resume", SWITCH, "", "finish the run in the results file"},
    [OPTION_FORMAT] = {"--format", SINGLE, "FORMAT",
                       "csv, markdown, gbench, or callgrind for a profile"},
    [OPTION_FAIL_ON_REGRESSION] = {"--fail-on-regression", SINGLE, "PCT",
                                   "exit 1 if a variant got slower by more"},
    [OPTION_FAIL_ON_MISSES] = {"--fail-on-misses", SINGLE, "PCT",
                               "exit 1 if its simulated misses at any level rose by more"},
    [OPTION_FAIL_ON_VANISHED] = {"--fail-on-vanished", SWITCH, "",
                                 "exit 1 if NEW lacks an entry, or a figure, that OLD has"},
    [OPTION_EMIT] = {"--emit", PATH, "FILE.h", "write the recommended layout as a C header"},
    [OPTION_CPP] = {"--cpp", SWITCH, "", "write C++, as NAME.cpp; a NAME that ends so does too"},
    [OPTION_TABLES] = {"--tables", SWITCH, "",
                       "print every duel's table, even for a long run on a terminal"},
    [OPTION_NO_SUMMARY] = {"--no-summary", SWITCH, "",
                           "end without the summary, and the simulation that finds its causes"},
    [OPTION_JSON] = {"--json", SWITCH, "", "print JSON"},
    [OPTION_HELP] = {"--help", SWITCH, "", "print this; -h for short"},
};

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
            choices_add(&choices, specs[i].flag);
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
    enum form form = specs[option].form;
    if ((form == SINGLE || form == OPTIONAL || form == TIME || form == PATH) && given->count > 0) {
        return FAIL(failure, "%s is given twice", specs[option].flag);
    }
    if (option == OPTION_N || option == OPTION_SET) {
        struct message doubt = doubt_thousands(specs[option].flag, value);
        if (*doubt.text) {
            names_add(&options->doubts, keep_copy(options, doubt.text));
        }
    }
    while (value) {
        const char *item = form == LIST ? text_split(&value, ',') : value;
        value = form == LIST ? value : NULL;
        if (!*item && form != OPTIONAL) {
            return FAIL(failure, "%s has an empty value; it takes %s", specs[option].flag,
                        specs[option].placeholder);
        }
        names_add(given, item);
    }
    return true;
}

static bool starts_like_a_number(const char *text) {
    text += *text == '-' || *text == '+';
    return isdigit((unsigned char)*text) || *text == '.';
}

bool options_parse(struct options *options, const char *const *arguments, size_t count,
                   option_set allowed, enum option_place place, struct failure *failure) {
    bool only_operands = place == ONLY_OPERANDS;
    for (size_t i = 0; i < count; i++) {
        char *value = keep_copy(options, arguments[i]);
        if (only_operands || value[0] != '-' || !value[1]) {
            names_add(&options->operands, value);
            only_operands |= place == OPTIONS_FIRST;
            continue;
        }
        if (text_equal(value, "--")) {
            only_operands = true;
            continue;
        }
        const char *flag = text_split(&value, '=');
        enum option option = OPTION_HELP;
        if (!find_option(flag, allowed, &option, failure)) {
            if (flag[1] != '-' &&
                options->given[OPTION_TOOLCHAIN].count + options->given[OPTION_CFLAGS].count > 0) {
                describe_failure(failure,
                                 "%.80s is no option. If it is for the compiler, quote it with the "
                                 "rest, as in --toolchain 'gcc -O2' or --cflags '-O2 -g'",
                                 flag);
            }
            return false;
        }
        if (specs[option].form == SWITCH) {
            if (value) {
                return FAIL(failure, "%s takes no value", flag);
            }
            names_add(&options->given[option], flag);
            continue;
        }
        if (!value && specs[option].form == OPTIONAL &&
            (i + 1 == count || !starts_like_a_number(arguments[i + 1]))) {
            value = keep_copy(options, "");
        }
        if (!value && (i + 1 == count || strncmp(arguments[i + 1], "--", 2) == 0)) {
            return FAIL(failure, "%s needs a value: %s", flag, specs[option].placeholder);
        }
        value = value ? value : keep_copy(options, arguments[++i]);
        /* The shell has split `--budget 2 ms`. */
        struct word joined = format_word("%s %s", value, i + 1 < count ? arguments[i + 1] : "");
        if (specs[option].form == TIME && parse_duration(joined.text, &(double){0})) {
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
    return specs[option].flag;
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
            bool is_path = specs[option].form == PATH || specs[option].form == PATHS;
            names_add(&spelled, specs[option].flag);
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

void options_print_help(option_set allowed) {
    for (enum option i = 0; i < OPTION_COUNT; i++) {
        if ((allowed | ONLY(OPTION_HELP)) & ONLY(i)) {
            printf("  %s %-*s %s\n", specs[i].flag, 23 - (int)strlen(specs[i].flag),
                   specs[i].placeholder, specs[i].help);
        }
    }
}
