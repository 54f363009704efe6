#include "cli/saved_selectors.h"

#include <stdlib.h>

bool has_selectors(const struct options *options) {
    struct names spelled =
        options_spell(options, SELECTORS & ~(FILE_SELECTORS | TRACE_FORMAT_OPTIONS |
                                             ONLY(OPTION_TLB) | ONLY(OPTION_TOLERANCE)));
    free(spelled.items);
    return spelled.count > 0;
}

bool recall_selectors(struct options *options, const text_list *saved, option_set wanted,
                      struct failure *failure) {
    struct options recalled = {0};
    bool complete =
        options_parse(&recalled, saved->items, saved->count, SELECTORS, OPTIONS_ANYWHERE, failure);
    if (has_selectors(options)) {
        wanted &= MACHINE_OPTIONS;
    }
    for (enum option option = 0; complete && option < OPTION_COUNT; option++) {
        const char *name = option_value(&recalled, option);
        if (name && (wanted & FILE_SELECTORS & ONLY(option)) && !option_value(options, option)) {
            complete = FAIL(failure, "give %s again%s%s", option_flag(option),
                            ONLY(option) & COMPILER_OPTIONS ? "" : ", with the path of ",
                            ONLY(option) & COMPILER_OPTIONS ? "" : path_basename(name));
        }
    }
    options_inherit(options, &recalled, wanted, wanted & INPUT_OPTIONS);
    options_free(&recalled);
    return complete;
}

void say_options(struct sentence *command, const struct options *options, option_set wanted) {
    struct names spelled = options_spell(options, wanted);
    for (size_t i = options->operands.count; i < spelled.count; i++) {
        SAY_ARGUMENT(command, spelled.items[i]);
    }
    free(spelled.items);
}

struct sentence analyze_command_for(const char *path, const struct options *options) {
    struct sentence command = {"cacheduel analyze --into"};
    SAY_ARGUMENT(&command, path);
    say_options(&command, options, FILE_SELECTORS);
    return command;
}

/* The command that gets them names any that cannot be read. */
static struct options options_of(const struct plan_summary *plan) {
    struct options saved = {0};
    options_parse(&saved, plan->arguments.items, plan->arguments.count, SELECTORS, OPTIONS_ANYWHERE,
                  &(struct failure){{0}});
    return saved;
}

struct sentence analyze_command_from_saved(const char *path, const struct plan_summary *plan) {
    struct options saved = options_of(plan);
    struct sentence command = analyze_command_for(path, &saved);
    options_free(&saved);
    return command;
}

struct sentence resume_command_from_saved(const char *path, const struct plan_summary *plan) {
    struct options saved = options_of(plan);
    struct sentence command = {{0}};
    SAY(&command, "cacheduel %s --resume -o",
        text_equal(plan->command, "analyze") ? "analyze" : "run");
    SAY_ARGUMENT(&command, path);
    say_options(&command, &saved, FILE_SELECTORS);
    options_free(&saved);
    return command;
}

struct sentence emit_command_from_saved(const struct duel_result *duel,
                                        const struct plan_summary *plan) {
    struct options saved = options_of(plan);
    struct sentence command = {{0}};
    const struct names *added = &saved.given[OPTION_ADD];
    for (size_t i = 0; duel->recommended && !*command.text && i < added->count; i++) {
        if (text_equal(path_basename(added->items[i]), duel->about.file)) {
            SAY(&command, "cacheduel layout");
            SAY_ARGUMENT(&command, added->items[i]);
            /* The sizes decide what the names of the groupings mean. */
            say_options(&command, &saved, ONLY(OPTION_N) | COMPILER_OPTIONS);
            SAY(&command, " --variant");
            SAY_ARGUMENT(&command, duel->recommended);
            SAY(&command, " --emit");
            SAY_ARGUMENT(&command, format_word("%s_arrays.%s", duel->pattern,
                                               path_ends_in(duel->about.file, ".c") ? "h" : "hpp")
                                       .text);
        }
    }
    options_free(&saved);
    return command;
}
