#include "cli/options.h"

#include "base/failure.h"
#include "base/os/files.h"
#include "base/stand_in.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

const struct option_spec option_specs[OPTION_COUNT] = {
    [OPTION_VARIANT] =
        {"--variant", FORM_LIST, "A,B",
         "Use only these variants. A variant that you name twice races against itself."},
    [OPTION_SCENARIO] = {"--scenario", FORM_LIST, "S,T",
                         "Use only these scenarios. `check` also accepts the names that `list` "
                         "shows under checks."},
    [OPTION_N] = {"--n", FORM_REPEATED, "1000,64k,1M",
                  "The numbers of items, up to 1000M; k is 1,000. Without --scenario, only the "
                  "default scenario runs."},
    [OPTION_SET] = {"--set", FORM_REPEATED, "KEY=V[,V...]",
                    "Set a parameter. Several values make a sweep. Repeat the option to get every "
                    "combination."},
    [OPTION_SEED] = {"--seed", FORM_SINGLE, "N",
                     "The seed of the generated input. The default is 1."},
    [OPTION_FRAMES] = {"--frames", FORM_SINGLE, "N", "How many frames to verify in each trial."},
    [OPTION_FRAME_RANGE] = {"--frames", FORM_SINGLE, "FIRST-LAST",
                            "Trace these frames, in place of a few windows: a range such as "
                            "600-660 or 1-, or a count such as 60."},
    [OPTION_FRAME_FUNCTION] = {"--frame-function", FORM_SINGLE, "NAME",
                               "End a frame at each call of this function, in place of CD_FRAME."},
    [OPTION_LIBRARY] = {"--library", FORM_PATHS, "FOLDER",
                        "Count code that is inlined from this folder for the line that called it. "
                        "Can be repeated."},
    [OPTION_STARTER] =
        {"--starter", FORM_REPEATED, "TYPE",
         "Write a starter for `cacheduel layout` for this struct, whatever the findings "
         "are. Can be repeated."},
    [OPTION_TRACE] = {"--trace", FORM_PATH, "FILE",
                      "Use positions from your game in place of generated input: a table of frame, "
                      "id, x and y. Use - for standard input."},
    [OPTION_COLUMNS] = {"--columns", FORM_SINGLE, "x=X,y=Z",
                        "Choose the columns of the trace, by heading or by number."},
    [OPTION_DECIMAL] = {"--decimal", FORM_SINGLE, "point|comma",
                        "The decimal mark of the trace. The other mark then separates thousands."},
    [OPTION_ONE_RECORDING] = {"--one-recording", FORM_SWITCH, "",
                              "The trace is one recording, even though its frames start again."},
    [OPTION_ADD] = {"--add", FORM_PATHS, "FILE",
                    "Add your own duel, struct or variant: a C or C++ file, or a shared library. "
                    "Can be repeated."},
    [OPTION_CFLAGS] = {"--cflags", FORM_REPEATED, "FLAGS",
                       "Compiler flags, further sources and libraries for your own files."},
    [OPTION_TOOLCHAIN] = {"--toolchain", FORM_REPEATED, "'CC FLAGS'",
                          "Build all variants with this compiler and flags, as in 'clang -O2'. "
                          "Repeat the option to race several builds."},
    [OPTION_TOLERANCE] = {"--tolerance", FORM_OPTIONAL, "[SHARE]",
                          "Accept floats that differ by rounding, up to this share of their size. "
                          "The default share is 1e-5."},
    [OPTION_BASELINE] = {"--baseline", FORM_SINGLE, "VARIANT",
                         "Give speed-ups relative to this variant. The default is the first "
                         "variant that was timed."},
    [OPTION_CROSSOVER] =
        {"--crossover", FORM_SINGLE, "KEY",
         "Find the value of this parameter, or of n, at which the winner changes."},
    [OPTION_BUDGET] = {"--budget", FORM_TIME, "TIME",
                       "Show how many items fit in this frame time, as in 2ms, 500us or 60fps."},
    [OPTION_PRESET] = {"--preset", FORM_SINGLE, "quick|full",
                       "Choose the default sizes and sweeps. quick takes minutes and is the "
                       "default; full takes about an hour."},
    [OPTION_FRAME_LIMIT] = {"--frame-limit", FORM_TIME, "TIME",
                            "Skip a variant if its frame takes longer than this, as in 5s."},
    [OPTION_ISA] =
        {"--isa", FORM_SINGLE, "NAME",
         "The instruction set of all variants: portable, avx2, avx512 or neon. The default is "
         "the best that the processor has."},
    [OPTION_CPU] = {"--cpu", FORM_SINGLE, "N",
                    "Pin to this CPU. The default is one of the fastest kind. For a CPU in "
                    "isolcpus, start cacheduel under taskset."},
    [OPTION_TOPOLOGY] = {"--topology", FORM_PATH, "FILE.xml",
                         "Take cores and caches from a file that lstopo wrote. Timings are still "
                         "of this machine, and are not pinned."},
    [OPTION_CACHES] = {"--caches", FORM_SINGLE, "L1=48K/12,...",
                       "Describe the caches yourself, each as SIZE[/WAYS[/LINE]]; K is 1,024."},
    [OPTION_TLB] = {"--tlb", FORM_SINGLE, "1536/12/4K",
                    "Describe the simulated TLB, as ENTRIES[/WAYS[/PAGE]]."},
    [OPTION_NAME] = {"--name", FORM_REPEATED, "NAME",
                     "Name a command in the results. Give it once for each, in their order. The "
                     "default is the program's file name."},
    [OPTION_FIGURE] = {"--figure", FORM_SINGLE, "'TEXT {ms}'",
                       "Judge by a figure that the program prints, in place of its wall time. "
                       "Write {ns}, {us}, {ms}, {s} or {fps} for the number."},
    [OPTION_FILE] = {"--file", FORM_PATHS, "FILE",
                     "Compare this file too, which every run must write. Can be repeated."},
    [OPTION_IGNORE] = {"--ignore", FORM_REPEATED, "TEXT",
                       "Do not compare the lines of output that hold this text. Can be repeated."},
    [OPTION_TIME] = {"--time", FORM_TIME, "TIME",
                     "Give up on a close race after about this long, as in 300s. The default is 25 "
                     "s for each entry."},
    [OPTION_TIMEOUT] =
        {"--timeout", FORM_TIME, "TIME",
         "Fail a run that takes longer than this. The default is 60 s for the baseline's first "
         "run, and then 30 times the baseline's time, or at least 10 s."},
    [OPTION_INTO] = {"--into", FORM_PATH, "FILE",
                     "Add to the results file of a run, in place of writing a new file."},
    [OPTION_OUTPUT] = {"--output", FORM_PATH, "PATH",
                       "Where to write; -o for short. For results, the default is "
                       "results/local/COMMAND-DATE-TIME.json, a name that ends in .xz is "
                       "compressed, and - is standard output."},
    [OPTION_RESUME] =
        {"--resume", FORM_SWITCH, "",
         "Finish the interrupted run in the file of -o, or else the newest one in results/local."},
    [OPTION_SOURCE] =
        {"--source", FORM_PATHS, "FOLDER",
         "Look for your source files here, in place of the current folder. Can be repeated."},
    [OPTION_NO_SOURCE] = {"--no-source", FORM_SWITCH, "", "Leave all source code out of the page."},
    [OPTION_FORMAT] = {"--format", FORM_SINGLE, "FORMAT",
                       "csv, markdown, gbench (Google Benchmark's JSON), or for a profile, "
                       "callgrind or folded (stacks for a flame graph)."},
    [OPTION_FAIL_ON_REGRESSION] = {"--fail-on-regression", FORM_SINGLE, "PCT",
                                   "Exit with 1 if a variant or a command got slower by more than "
                                   "this percentage, or now fails."},
    [OPTION_FAIL_ON_MISSES] =
        {"--fail-on-misses", FORM_SINGLE, "PCT",
         "Exit with 1 if the simulated misses at any level rose by more than this percentage."},
    [OPTION_FAIL_ON_VANISHED] =
        {"--fail-on-vanished", FORM_SWITCH, "",
         "Exit with 1 if NEW lacks a duel, an entry or a figure that OLD has."},
    [OPTION_EMIT] =
        {"--emit", FORM_PATH, "FILE.h",
         "Write the recommended layout as a C header, or as a C++ header if FILE ends in .hpp."},
    [OPTION_CPP] = {"--cpp", FORM_SWITCH, "",
                    "Write C++, as NAME.cpp. A NAME that ends in .cpp has the same effect."},
    [OPTION_TABLES] = {"--tables", FORM_SWITCH, "",
                       "Print the table of every duel. A run of over six duels "
                       "otherwise prints one line for each."},
    [OPTION_NO_SUMMARY] =
        {"--no-summary", FORM_SWITCH, "",
         "Leave out the summary at the end, and any simulation that only the summary needs."},
    [OPTION_JSON] = {"--json", FORM_SWITCH, "", "Print JSON."},
    [OPTION_HELP] = {"--help", FORM_SWITCH, "", "Print this help; -h for short."},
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
            struct sentence doubt = {{0}};
            SAY(&doubt,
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

struct recording_format options_recording_format(const struct options *options) {
    return (struct recording_format){.columns = option_value(options, OPTION_COLUMNS),
                                     .decimal = option_value(options, OPTION_DECIMAL),
                                     .is_one_recording =
                                         option_value(options, OPTION_ONE_RECORDING)};
}

bool parse_gate(const struct options *options, enum option option, double *ratio,
                struct failure *failure) {
    const char *limit = option_value(options, option);
    struct word percentage =
        format_word("%.40s%s", text_or(limit, ""), limit && strchr(limit, '%') ? "" : "%");
    double share = INFINITY;
    if (limit && (!parse_share(percentage.text, &share) || share < 0)) {
        return FAIL(failure, "%s takes a percentage such as 10, not '%.80s'", option_flag(option),
                    limit);
    }
    *ratio = 1 + share;
    return true;
}

bool check_folders(const struct options *options, enum option option, struct failure *failure) {
    const struct names *folders = &options->given[option];
    for (size_t i = 0; i < folders->count; i++) {
        if (file_kind_of(folders->items[i]) != FILE_SPECIAL) {
            return FAIL(failure, "%s takes a folder, but %s is not a folder", option_flag(option),
                        folders->items[i]);
        }
    }
    return true;
}

bool check_no_operands(const struct options *options, const char *command,
                       struct failure *failure) {
    return options->operands.count == 0 ||
           FAIL(failure, "%s takes only options, not '%.80s'", command, options->operands.items[0]);
}

static bool is_path(enum option option) {
    return option_specs[option].form == FORM_PATH || option_specs[option].form == FORM_PATHS;
}

/* With an arena, it has stand-ins. */
static struct names spell(const struct options *options, option_set wanted, struct arena *arena) {
    struct names spelled = {0};
    for (size_t i = 0; i < options->operands.count; i++) {
        names_add(&spelled, options->operands.items[i]);
    }
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        for (size_t i = 0; wanted & ONLY(option) && i < options->given[option].count; i++) {
            const char *value = options->given[option].items[i];
            names_add(&spelled, option_specs[option].flag);
            if (!*value || option_specs[option].form == FORM_SWITCH) {
                continue;
            }
            if (arena && ONLY(option) & COMPILER_OPTIONS) {
                value = stand_in_for(value, arena);
            } else if (arena && is_path(option)) {
                value = stand_in_for_folder_of(value, arena);
            }
            names_add(&spelled, value);
        }
    }
    return spelled;
}

struct names options_spell(const struct options *options, option_set wanted) {
    return spell(options, wanted, NULL);
}

text_list options_spell_to_share(const struct options *options, option_set wanted,
                                 struct arena *arena) {
    text_list shared = {0};
    struct names spelled = spell(options, wanted, arena);
    for (size_t i = 0; i < spelled.count; i++) {
        *LIST_APPEND(arena, shared) = arena_text(arena, spelled.items[i]);
    }
    free(spelled.items);
    return shared;
}

/* Returns a stand-in that is not known here, or NULL. */
static const char *replace_stand_ins(struct options *options, const struct names *words) {
    struct arena arena = {0};
    const char *unknown = NULL;
    for (size_t i = 0; i < words->count; i++) {
        const char *value = value_behind(words->items[i], &arena);
        unknown = value ? unknown : words->items[i];
        words->items[i] = value ? keep_copy(options, value) : words->items[i];
    }
    arena_free(&arena);
    return unknown;
}

bool options_replace_stand_ins(struct options *options, struct failure *failure) {
    replace_stand_ins(options, &options->operands);
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        const char *unknown = is_path(option) || ONLY(option) & COMPILER_OPTIONS
                                  ? replace_stand_ins(options, &options->given[option])
                                  : NULL;
        if (unknown) {
            return FAIL(failure,
                        "%s stands in for a value of %s that this machine does not know; type "
                        "that value in its place",
                        unknown, option_flag(option));
        }
    }
    return true;
}
