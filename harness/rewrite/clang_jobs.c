#include "rewrite/clang_jobs.h"

#include "base/os/command_line.h"
#include "base/os/files.h"
#include "base/text.h"

#include <string.h>

struct jobs {
    struct rewriting_options options;
    struct arena *arena;
    struct failure *failure;
    text_list objects; /* that have been made */
};

static bool run(const struct jobs *jobs, const text_list *words) {
    struct command_line line = {.output = OUTPUT_AS_OWN};
    FOR_EACH(word, *words) {
        command_line_add(&line, *word);
    }
    bool has_succeeded = command_line_run(&line, jobs->failure);
    command_line_free(&line);
    return has_succeeded;
}

/* Clang puts each word in quotes, and a backslash before a quote, a backslash or a dollar. */
static text_list words_of_job(const char *line, struct arena *arena) {
    text_list words = {0};
    while (*(line += strcspn(line, "\""))) {
        char *word = arena_allocate(arena, strlen(line), 1);
        *LIST_APPEND(arena, words) = word;
        for (line++; *line && *line != '"'; line++) {
            line += *line == '\\' && line[1];
            *word++ = *line;
        }
        line += *line == '"';
    }
    return words;
}

/* NULL if it lacks the flag. */
static const char **place_of(const text_list *words, const char *flag) {
    FOR_EACH(word, *words) {
        if (text_equal(*word, flag)) {
            return word;
        }
    }
    return NULL;
}

static bool compile(struct jobs *jobs, text_list job) {
    struct path assembly, rewritten;
    if (!keep_in_memory("", 0, &assembly, jobs->failure) ||
        !keep_in_memory("", 0, &rewritten, jobs->failure)) {
        return false;
    }
    const char **output = place_of(&job, "-o") + 1, *object = *output;
    const char **syntax = place_of(&job, "-x86-asm-syntax=intel");
    *place_of(&job, "-emit-obj") = "-S";
    *output = assembly.text;
    if (syntax) {
        *syntax = "-x86-asm-syntax=att";
    }
    const char *triple = place_of(&job, "-triple")[1];
    if (!text_starts_with(triple, "x86_64")) {
        return FAIL(jobs->failure,
                    "cannot trace code for %s; on Windows, only x86-64 can be traced", triple);
    }
    const char *assembling[] = {*job.items, "-cc1as", "-triple", triple,        "-filetype",
                                "obj",      "-o",     object,    rewritten.text};
    *LIST_APPEND(jobs->arena, jobs->objects) = object;
    return run(jobs, &job) &&
           rewrite_file(assembly.text, rewritten.text, jobs->options, jobs->failure) &&
           run(jobs, &(text_list){assembling, COUNT_OF(assembling)});
}

/* Objects that one command both makes and links are temporary. */
static bool link_objects(struct jobs *jobs, text_list job) {
    *LIST_APPEND(jobs->arena, job) = "/debug:dwarf";
    *LIST_APPEND(jobs->arena, job) = "/ignore:longsections";
    bool is_linked = run(jobs, &job);
    FOR_EACH(object, jobs->objects) {
        remove(*object);
    }
    return is_linked;
}

static bool run_job(struct jobs *jobs, text_list job) {
    return place_of(&job, "-emit-obj")                               ? compile(jobs, job)
           : text_starts_with(path_basename(*job.items), "lld-link") ? link_objects(jobs, job)
                                                                     : run(jobs, &job);
}

bool run_clang_jobs(const text_list *command, struct rewriting_options options, struct arena *arena,
                    struct failure *failure) {
    struct jobs jobs = {options, arena, failure};
    struct command_line question = {0};
    FOR_EACH(word, *command) {
        command_line_add(&question, *word);
        command_line_add_words(&question, word == command->items ? "-###" : "");
    }
    char *answer = command_line_answer(&question, failure);
    command_line_free(&question);
    /* Clang itself answers what is only a question, and words its own errors. */
    if (!answer || !strstr(answer, "\n \"") || strstr(answer, ": error: ")) {
        free(answer);
        return run(&jobs, command);
    }
    bool is_going = true;
    for (char *rest = answer, *line; is_going && (line = text_split(&rest, '\n'));) {
        if (text_starts_with(line, " \"")) {
            is_going = run_job(&jobs, words_of_job(line, arena));
        } else if (strstr(line, ": warning: ")) {
            fprintf(stderr, "%s\n", line);
        }
    }
    free(answer);
    return is_going;
}
