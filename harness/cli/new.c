/* cacheduel new: writes a working duel, file of systems or variant for the user to edit. */

#include "base/kit.h"
#include "cli/command.h"
#include "race/catalog/user_patterns.h"

#include <errno.h>
#include <stdlib.h>

#define PLACEHOLDER "starter"
#define DUEL "duel"
#define LAYOUT "layout"

static bool write_renamed(const char *path, const char *text, const char *name,
                          struct failure *failure) {
    FILE *stream = fopen(path, "wx");
    if (!stream) {
        return FAIL(failure, "cannot write %s: %s", path, strerror(errno));
    }
    for (const char *found; (found = strstr(text, PLACEHOLDER));
         text = found + strlen(PLACEHOLDER)) {
        fprintf(stream, "%.*s%s", (int)(found - text), text, name);
    }
    bool written = fputs(text, stream) >= 0 && !ferror(stream);
    if (fclose(stream) != 0 || !written) {
        describe_failure(failure, "cannot write %s: %s", path, strerror(errno));
        remove(path);
        return false;
    }
    return true;
}

struct wanted_file {
    struct word name;
    bool is_cpp;
};

/* The name may come with the ending that its file is to have. */
static struct wanted_file wanted_file_of(const struct options *options) {
    const char *operand = options->operands.items[1];
    const char *dot = strrchr(operand, '.');
    bool has_ending = text_equal(dot, ".c") || text_equal(dot, ".cpp");
    return (struct wanted_file){
        format_word("%.*s", (int)(has_ending ? (size_t)(dot - operand) : strlen(operand)), operand),
        text_equal(dot, ".cpp") || option_value(options, OPTION_CPP)};
}

static bool check_wanted(const char *kind, struct wanted_file wanted, struct failure *failure) {
    struct choices kinds = {{DUEL, LAYOUT}, 2};
    const size_t first_pattern = kinds.count;
    for (size_t i = 0; catalog_pattern(i); i++) {
        choices_add(&kinds, catalog_pattern(i)->name);
    }
    size_t index = 0;
    if (!choose(&kinds, "pattern", kind, &index, failure)) {
        return false;
    }
    if (index < first_pattern) {
        return check_user_pattern_name(wanted.name.text, failure);
    }
    return check_variant_name(catalog_pattern(index - first_pattern), wanted.name.text, failure) &&
           (!wanted.is_cpp ||
            FAIL(failure,
                 "the starter of %s is C; only `new duel` and `new layout` have one in C++", kind));
}

static enum exit_status write_starter(struct options *options, struct failure *failure) {
    if (options->operands.count != 2) {
        describe_failure(failure, "new takes `duel`, `layout` or a pattern, and a name, as in: "
                                  "cacheduel new manager mine, or cacheduel new duel flow");
        return EXIT_USAGE;
    }
    const char *kind = options->operands.items[0];
    struct wanted_file wanted = wanted_file_of(options);
    if (!check_wanted(kind, wanted, failure)) {
        return EXIT_USAGE;
    }
    const char *ending = wanted.is_cpp ? "cpp" : "c";
    struct word file = format_word("%s.%s", wanted.name.text, ending);
    if (file_kind_of(file.text) != FILE_ABSENT) {
        describe_failure(failure, "%s already exists, and was not changed", file.text);
        return EXIT_USAGE;
    }
    struct path starter = kit_path(KIT_STARTERS);
    SAY(&starter, "/%s.%s", kind, ending);
    char *text = file_read(starter.text, &(size_t){0}, failure);
    bool written = text && write_renamed(file.text, text, wanted.name.text, failure);
    free(text);
    if (written) {
        printf("Wrote %s. The header that documents its API is %s/cacheduel/%s.h\nTo race it: "
               "cacheduel %s %s\n",
               file.text, kit_path(KIT_HEADERS).text, kind,
               text_equal(kind, LAYOUT) ? LAYOUT : "run --add", file.text);
        if (text_equal(kind, "duel")) {
            printf("To check its answers at small and odd sizes: cacheduel check --add %s\n",
                   file.text);
        }
    }
    return written ? EXIT_DONE : EXIT_FAULT;
}

const struct command new_command = {
    "new",
    {.group = GROUP_OWN_CODE,
     .usage = "duel|layout|PATTERN NAME [OPTION...]",
     .summary = "Write a starter file: a duel, a struct to lay out, or a variant",
     .details = "The file is NAME.c in the current folder. It works as it is, so that you can "
                "replace its code step by step.",
     .example = "cacheduel new duel heal",
     .page = "your-duel.md"},
    ONLY(OPTION_CPP),
    write_starter,
};
