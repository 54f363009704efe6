/* cacheduel layout: a run of the layouts of a user's struct, which can end in a header. */
#include "cli/run.h"
#include "layout/declaration_page.h"
#include "layout/header.h"
#include "race/catalog/plugins.h"
#include "race/judge/lesson.h"

static const char *recommended_layout(const struct results *results) {
    struct arena arena = {0};
    const char *variant = NULL;
    lesson_list lessons = find_lessons(results, &arena);
    FOR_EACH(lesson, lessons) {
        variant = text_equal(lesson->duel->pattern, study_at(0)->pattern)
                      ? lesson->duel->recommended
                      : variant;
    }
    arena_free(&arena);
    return variant;
}

static bool hand_over_layout(const struct results *results, const struct options *options,
                             struct failure *failure) {
    const char *path = option_value(options, OPTION_EMIT), *variant = recommended_layout(results);
    if (variant && !option_value(options, OPTION_NO_SUMMARY) &&
        !text_equal(option_value(options, OPTION_OUTPUT), "-")) {
        print_new_declaration(study_at(0), variant);
    }
    if (!path) {
        return true;
    }
    if (!variant) {
        return FAIL(failure, "no layout is recommended, so %s is not written", path);
    }
    struct path backup;
    if (!emit_header(study_at(0), variant, path, &backup, failure)) {
        return false;
    }
    fprintf(stderr, "Wrote the layout %s to %s%s%s.\n", variant, path,
            *backup.text ? ", and kept the earlier one as " : "", backup.text);
    return true;
}

static bool check_file(const struct options *options, struct failure *failure) {
    if (options->operands.count != 1) {
        return FAIL(
            failure,
            "layout takes one C or C++ file of systems; `cacheduel new layout NAME` writes one");
    }
    const char *path = options->operands.items[0];
    if (file_kind_of(path) == FILE_ABSENT) {
        return FAIL(failure, "cannot read %s: there is no such file", path);
    }
    return (!is_source_file(path) || check_source_encoding(path, failure)) &&
           (is_systems_file(path) ||
            FAIL(failure,
                 "%s is not a C or C++ file that includes <cacheduel/layout.h>. Such a file names "
                 "your struct and its systems. `cacheduel new layout NAME` writes one, and so does "
                 "`cacheduel profile` for a struct in its findings",
                 path));
}

static enum exit_status lay_out(struct options *options, struct failure *failure) {
    const char *header = option_value(options, OPTION_EMIT);
    if (!check_file(options, failure) || (header && !check_header_path(header, failure))) {
        return EXIT_USAGE;
    }
    if (text_equal(header, option_value(options, OPTION_OUTPUT)) || text_equal(header, "-")) {
        describe_failure(failure, "--emit needs a file of its own");
        return EXIT_USAGE;
    }
    options_move_operands(options, OPTION_ADD);
    return run_duels(options, hand_over_layout, failure);
}

const struct command layout_command = {
    "layout",
    {.group = GROUP_OWN_CODE,
     .usage = "FILE [OPTION...]",
     .summary = "Race the layouts of your struct, and recommend one",
     .details = "FILE names the struct and the systems that use it. `cacheduel new layout NAME` "
                "writes such a file.",
     .example = "cacheduel layout units.c --n 30k --emit unit_layout.h",
     .page = "your-struct.md"},
    (RUN_OPTIONS & ~(TRACE_OPTIONS | ONLY(OPTION_SCENARIO))) | ONLY(OPTION_EMIT),
    lay_out,
};
