#include "cli/saved_selectors.h"

#include <stdlib.h>

bool has_selectors(const struct options *options) {
    struct names spelled = options_spell(options,
                                         SELECTORS & ~(FILE_SELECTORS | TRACE_FORMAT_OPTIONS |
                                                       ONLY(OPTION_TLB) | ONLY(OPTION_TOLERANCE)),
                                         false);
    free(spelled.items);
    return spelled.count > 0;
}

text_list selectors_to_save(const struct options *options, struct arena *arena) {
    text_list saved = {0};
    struct names spelled = options_spell(options, SELECTORS, false);
    for (size_t i = 0; i < spelled.count; i++) {
        *LIST_APPEND(arena, saved) = arena_text(arena, spelled.items[i]);
    }
    free(spelled.items);
    return saved;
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
                            ONLY(option) & COMPILER_OPTIONS ? "" : name);
        }
    }
    options_inherit(options, &recalled, wanted, wanted & INPUT_OPTIONS);
    options_free(&recalled);
    return complete;
}

struct sentence analyze_command_for(const char *path, const struct options *options) {
    struct sentence command = {"cacheduel analyze --into"};
    SAY_ARGUMENT(&command, path);
    struct names spelled = options_spell(options, FILE_SELECTORS, true);
    for (size_t i = options->operands.count; i < spelled.count; i++) {
        SAY_ARGUMENT(&command, spelled.items[i]);
    }
    free(spelled.items);
    return command;
}

struct sentence analyze_command_from_saved(const char *path, const text_list *saved) {
    struct options recalled = {0};
    struct failure ignored; /* `analyze` itself names a selector that it cannot read */
    options_parse(&recalled, saved->items, saved->count, SELECTORS, OPTIONS_ANYWHERE, &ignored);
    struct sentence command = analyze_command_for(path, &recalled);
    options_free(&recalled);
    return command;
}
