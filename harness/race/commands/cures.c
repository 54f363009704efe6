#include "race/commands/cures.h"

#include "base/storage.h"
#include "race/commands/checked_run.h"
#include "race/commands/rounds.h"

#include <math.h>

struct variable {
    const char *name, *value;
    const char *separator; /* for a list that may have items already; otherwise NULL */
};

static const struct variable huge_pages_in_glibc = {"GLIBC_TUNABLES", "glibc.malloc.hugetlb=1",
                                                    ":"};

static const struct allocator {
    const char *name, *package;
    const char *libraries[3];      /* by the names that the loader looks for, the best first */
    struct variable huge_pages[2]; /* none if it cannot ask for them */
} allocators[] = {
    {"mimalloc",
     "libmimalloc-dev",
     {"libmimalloc.so.3", "libmimalloc.so.2", "libmimalloc.so.1"},
     /* Version 2.1 renamed it. */
     {{"MIMALLOC_LARGE_OS_PAGES", "1"}, {"MIMALLOC_ALLOW_LARGE_OS_PAGES", "1"}}},
    {"jemalloc", "libjemalloc2", {"libjemalloc.so.2"}, {{"MALLOC_CONF", "thp:always", ","}}},
    {"tcmalloc", "libtcmalloc-minimal4", {"libtcmalloc_minimal.so.4", "libtcmalloc.so.4"}},
};

/* The places of the entries. The allocators follow in their order, and then any combinations. */
enum { AS_IS = BASELINE_COMMAND, HUGE_PAGES, FIRST_ALLOCATOR };

/* It names the old value of a list, and so holds nothing of the user's. */
static void say_variable(struct sentence *variables, struct variable variable) {
    SAY(variables, "%s%s=", *variables->text ? " " : "", variable.name);
    if (!variable.separator || !*text_or(getenv(variable.name), "")) {
        SAY(variables, "%s", variable.value);
    } else if (text_equal(variable.name, "LD_PRELOAD")) { /* in which the first item prevails */
        SAY(variables, "\"%s%s$%s\"", variable.value, variable.separator, variable.name);
    } else {
        SAY(variables, "\"$%s%s%s\"", variable.name, variable.separator, variable.value);
    }
}

/* So that the shell takes no program for one of its own commands, or for a variable. */
#define EXEC "exec"

const char *line_with_cure(const struct command_race *race, const struct entry_result *cure) {
    return arena_format(race->arena, "%s%s", cure->variables,
                        race->commands[AS_IS].text + strlen(EXEC));
}

static const char *quote_for_shell(const struct names *words, struct arena *arena) {
    size_t size = sizeof EXEC;
    for (size_t i = 0; i < words->count; i++) {
        size += sizeof " ''" + strlen("'\\''") * strlen(words->items[i]);
    }
    char *line = arena_allocate(arena, size, 1);
    text_append(line, size, EXEC);
    for (size_t i = 0; i < words->count; i++) {
        text_append_argument(line, size, words->items[i]);
    }
    return line;
}

/* Returns its index. */
static size_t enter_cure(struct command_race *race, const char *name, const char *phrase,
                         struct sentence variables) {
    const char *text = arena_format(race->arena, "%s %s", variables.text, race->commands->text);
    struct entry_result *entry = command_race_enter(race, name, text);
    entry->phrase = arena_text(race->arena, phrase);
    entry->variables = arena_text(race->arena, variables.text);
    return race->duel.entries.count - 1;
}

static const struct inspection *inspection_of(const struct command_race *race, size_t index) {
    return &race->commands[index].first_run.inspection;
}

static void skip_if(bool condition, struct command_race *race, size_t index, const char *reason) {
    if (condition && is_racing(race, index)) {
        command_race_drop(race, index, KIND_UNAVAILABLE, reason);
    }
}

static bool has_more_huge_pages(const struct command_race *race, size_t index, size_t than) {
    return inspection_of(race, index)->huge_page_bytes > inspection_of(race, than)->huge_page_bytes;
}

static bool enter_huge_pages(struct command_race *race, const char *setting,
                             struct failure *failure) {
    struct sentence variables = {{0}};
    say_variable(&variables, huge_pages_in_glibc);
    size_t index = enter_cure(race, "huge_pages", "huge pages for malloc", variables);
    skip_if(text_equal(setting, "always"), race, index,
            "this system gives huge pages to every program already");
    skip_if(!text_equal(setting, "madvise"), race, index,
            "transparent huge pages are off. To allow them, set the kernel's "
            "transparent_hugepage/enabled to madvise");
    bool going = verify_command(race, index, failure);
    skip_if(going && !has_more_huge_pages(race, index, AS_IS), race, index,
            "the program got no more huge pages with it. That takes several MiB from the malloc of "
            "glibc 2.35 or later");
    return going;
}

/* The loader complains of a library that it cannot preload. `*library` stays NULL then. */
static bool find_library(struct command_race *race, const struct allocator *allocator,
                         const char **library, struct failure *failure) {
    for (size_t i = 0; !*library && i < COUNT_OF(allocator->libraries); i++) {
        const char *name = allocator->libraries[i];
        bool loads = false;
        if (name && !runs_cleanly(race, format_word("LD_PRELOAD=%s /bin/sh -c :", name).text,
                                  &loads, failure)) {
            return false;
        }
        *library = loads ? name : NULL;
    }
    return true;
}

static bool enter_allocator(struct command_race *race, const struct allocator *allocator,
                            struct failure *failure) {
    const char *library = NULL;
    bool going = find_library(race, allocator, &library, failure);
    struct sentence variables = {{0}};
    if (library) {
        say_variable(&variables, (struct variable){"LD_PRELOAD", library, ":"});
    }
    size_t index =
        enter_cure(race, allocator->name,
                   format_word("%s in place of malloc", allocator->name).text, variables);
    const struct inspection *as_is = inspection_of(race, AS_IS);
    skip_if(as_is->is_static, race, index,
            "the program is linked statically, so it ignores a preloaded allocator");
    skip_if(as_is->defines_malloc, race, index,
            "the program has a malloc of its own, so it ignores a preloaded allocator");
    skip_if(strstr(as_is->allocators.text, allocator->name), race, index,
            "the program uses it already");
    skip_if(going && !library, race, index,
            arena_format(race->arena, "it is not installed. On Debian and Ubuntu, install %s",
                         allocator->package));
    going = going && verify_command(race, index, failure);
    skip_if(going && !strstr(inspection_of(race, index)->allocators.text, allocator->name), race,
            index,
            "the program was not seen to load it. A launcher may clear LD_PRELOAD, or the run may "
            "be too short to tell");
    return going;
}

bool enter_cures(struct command_race *race, const struct names *words, const char *huge_pages,
                 struct failure *failure) {
    race->duel.about.question = "Does anything help without a change to the program?";
    command_race_enter(race, "as_is", quote_for_shell(words, race->arena))->phrase =
        "the program as it is";
    bool going = verify_command(race, AS_IS, failure);
    if (!going || !is_racing(race, AS_IS)) {
        return going;
    }
    going = enter_huge_pages(race, huge_pages, failure);
    for (size_t i = 0; going && i < COUNT_OF(allocators); i++) {
        going = !is_racing(race, AS_IS) || enter_allocator(race, &allocators[i], failure);
    }
    return going;
}

/* Its speed-up so far, or 0. */
static double gain_of(const struct command_race *race, size_t index) {
    const struct entry_result *entries = race->duel.entries.items;
    struct gap gap = gap_between(&race->duel, &entries[AS_IS], &entries[index]);
    return gap.count > 0 ? exp(mean_of(gap.logs, gap.count)) : 0;
}

static bool enter_combination(struct command_race *race, const struct allocator *allocator,
                              size_t alone, struct failure *failure) {
    struct sentence variables = {{0}};
    SAY(&variables, "%s", race->duel.entries.items[alone].variables);
    for (size_t i = 0; i < COUNT_OF(allocator->huge_pages) && allocator->huge_pages[i].name; i++) {
        say_variable(&variables, allocator->huge_pages[i]);
    }
    size_t index = enter_cure(race, format_word("%s+huge_pages", allocator->name).text,
                              format_word("%s with huge pages", allocator->name).text, variables);
    bool going = verify_command(race, index, failure);
    skip_if(going && !has_more_huge_pages(race, index, alone), race, index,
            "the program got no more huge pages than with that allocator alone");
    return going;
}

bool enter_combinations(struct command_race *race, const char *huge_pages,
                        struct failure *failure) {
    bool going = time_commands(race, FEWEST_PROCESSES, failure);
    if (!going || !is_racing(race, AS_IS) || !text_equal(huge_pages, "madvise")) {
        return going;
    }
    bool is_promising[COUNT_OF(allocators)];
    for (size_t i = 0; i < COUNT_OF(allocators); i++) {
        double gain = gain_of(race, FIRST_ALLOCATOR + i);
        is_promising[i] = allocators[i].huge_pages->name && gain > 1 / NOTABLE_RATIO &&
                          fmax(gain, gain_of(race, HUGE_PAGES)) > WINNING_RATIO;
    }
    for (size_t i = 0; going && i < COUNT_OF(allocators); i++) {
        going = !is_promising[i] ||
                enter_combination(race, &allocators[i], FIRST_ALLOCATOR + i, failure);
    }
    return going;
}
