#include "cli/report_source.h"

#include "base/kit.h"
#include "base/os/files.h"
#include "base/storage.h"
#include "cache/costs.h"
#include "present/sentence.h"
#include "race/judge/lesson.h"
#include "results/source_text.h"

enum { MOST_COSTLY_LINES = 30, LINES_AROUND = 4, MOST_NAMES = 5 };
/* The current folder may be a whole disk. */
enum { MOST_FILES_UNASKED = 200000 };
#define LEAST_SHARE 0.005

/* A line that `analyze` blames, and the place for its text. */
struct blamed_line {
    const char *file, *digest;
    size_t number;
    const char **text;
    bool is_users;
};

typedef LIST_OF(struct blamed_line) blamed_line_list;

struct wanted_file {
    const char *name, *digest;
    struct source_text source;
};

struct source_search {
    LIST_OF(struct wanted_file) files;
    size_t missing, visits_left;
    text_list shown, left_out; /* names of the user's files */
    struct arena *arena;
};

static void add_blamed_lines(blamed_line_list *lines, const struct entry_result *entry,
                             struct arena *arena) {
    FOR_EACH(line, entry->cache->lines) {
        struct call_site *caller = &line->inlined_at;
        *LIST_APPEND(arena, *lines) = (struct blamed_line){
            line->file, line->source_digest, line->line, &line->text, is_users(entry)};
        *LIST_APPEND(arena, *lines) = (struct blamed_line){
            caller->file, caller->source_digest, caller->line, &caller->text, is_users(entry)};
    }
}

static blamed_line_list blamed_lines_of(const struct results *runs, size_t count,
                                        struct arena *arena) {
    blamed_line_list lines = {0};
    for (const struct results *run = runs; run < runs + count; run++) {
        FOR_EACH(duel, run->duels) {
            FOR_EACH(entry, duel->entries) {
                if (entry->cache) {
                    add_blamed_lines(&lines, entry, arena);
                }
            }
        }
    }
    return lines;
}

static code_row_list costly_lines_of(const struct profile_result *profile) {
    code_row_list lines = {profile ? profile->lines.items : NULL};
    while (profile && lines.count < size_min(profile->lines.count, MOST_COSTLY_LINES) &&
           share_of_cost(&lines.items[lines.count].traffic, profile) >= LEAST_SHARE) {
        lines.count++;
    }
    return lines;
}

static struct wanted_file *wanted_file(const struct source_search *search, const char *name,
                                       const char *digest) {
    FOR_EACH(file, search->files) {
        if (text_equal(file->digest, digest) && text_equal(file->name, name)) {
            return file;
        }
    }
    return NULL;
}

static void want_file(struct source_search *search, const char *name, const char *digest) {
    if (name && digest && !wanted_file(search, name, digest)) {
        *LIST_APPEND(search->arena, search->files) = (struct wanted_file){name, digest};
        search->missing++;
    }
}

static bool try_file(void *context, const char *path) {
    struct source_search *search = context;
    FOR_EACH(file, search->files) {
        if (!file->source.content && text_equal(path_basename(path), path_basename(file->name))) {
            file->source = source_text_read(path);
            if (text_equal(file->source.digest.text, file->digest)) {
                search->missing--;
            } else {
                source_text_free(&file->source);
            }
        }
    }
    return search->missing > 0 && --search->visits_left > 0;
}

/* A profile's names start from the folder in which it ran, and may lead out of that. */
static void search_in(struct source_search *search, const char *folder, size_t most_files) {
    search->visits_left = most_files;
    FOR_EACH(file, search->files) {
        try_file(search, arena_format(search->arena, "%s/%s", folder, file->name));
    }
    search->visits_left = most_files;
    if (search->missing > 0) {
        for_each_file(folder, try_file, search);
    }
}

static void note_file(struct source_search *search, const char *name, bool is_shown) {
    add_if_new(search->arena, is_shown ? &search->shown : &search->left_out, text_or(name, "?"));
}

static void add_excerpts(struct profile_result *profile, code_row_list costly,
                         const struct wanted_file *file, struct arena *arena) {
    for (size_t next = 1;;) {
        size_t line = SIZE_MAX; /* the first that is not yet shown with all the lines after it */
        FOR_EACH(row, costly) {
            if (text_equal(row->source_digest, file->digest) && text_equal(row->file, file->name) &&
                row->line > 0 && row->line + LINES_AROUND >= next) {
                line = size_min(line, row->line);
            }
        }
        if (line == SIZE_MAX) {
            return;
        }
        if (next == 1 || line > next + LINES_AROUND) {
            next = line - size_min(line - 1, LINES_AROUND);
            *LIST_APPEND(arena, profile->sources) = (struct source_excerpt){file->name, next};
        }
        struct source_excerpt *excerpt = &profile->sources.items[profile->sources.count - 1];
        for (; next <= line + LINES_AROUND; next++) {
            const char *text = source_line_at(&file->source, next, arena);
            if (text) {
                *LIST_APPEND(arena, excerpt->lines) = text;
            }
        }
    }
}

static void add_source_to_profile(struct source_search *search, struct results *run) {
    struct profile_result *profile = arena_copy(&run->arena, run->profile, sizeof *profile);
    code_row_list costly = costly_lines_of(profile);
    text_list done = {0};
    FOR_EACH(row, costly) {
        const struct wanted_file *file = wanted_file(search, row->file, row->source_digest);
        size_t known = done.count;
        if (file && !file->source.content) {
            note_file(search, file->name, false);
        } else if (file && add_if_new(search->arena, &done, file->digest) == known) {
            add_excerpts(profile, costly, file, &run->arena);
        }
    }
    FOR_EACH(excerpt, profile->sources) {
        note_file(search, excerpt->file, true);
    }
    run->profile = profile;
}

static void add_sentence(text_list *sentences, const char *format, text_list names,
                         struct arena *arena) {
    if (names.count > MOST_NAMES) {
        names.items[MOST_NAMES - 1] =
            arena_format(arena, "%zu other files", names.count - MOST_NAMES + 1);
        names.count = MOST_NAMES;
    }
    struct sentence list = {{0}};
    say_list(&list, &names, " and ");
    if (names.count > 0) {
        *LIST_APPEND(arena, *sentences) = arena_text(
            arena,
            fill_template(format, (struct placeholder[]){{"{files}", list.text}, {NULL}}).text);
    }
}

text_list add_source(struct results *runs, size_t count, const struct names *folders,
                     struct arena *arena) {
    struct source_search search = {.arena = arena};
    blamed_line_list blamed = blamed_lines_of(runs, count, arena);
    FOR_EACH(line, blamed) {
        want_file(&search, line->file, line->digest);
    }
    for (size_t i = 0; i < count; i++) {
        code_row_list costly = costly_lines_of(runs[i].profile);
        FOR_EACH(row, costly) {
            want_file(&search, row->file, row->source_digest);
        }
    }
    search_in(&search, kit_path(KIT_VARIANT_SOURCES).text, SIZE_MAX);
    for (size_t i = 0; i < size_max(folders->count, 1); i++) {
        search_in(&search, folders->count ? folders->items[i] : ".",
                  folders->count ? SIZE_MAX : MOST_FILES_UNASKED);
    }
    FOR_EACH(line, blamed) {
        const struct wanted_file *file = wanted_file(&search, line->file, line->digest);
        *line->text = file ? source_statement_at(&file->source, line->number, arena) : *line->text;
        if (line->is_users && (*line->text || (file && !file->source.content))) {
            note_file(&search, line->file, *line->text);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (runs[i].profile) {
            add_source_to_profile(&search, &runs[i]);
        }
    }
    FOR_EACH(file, search.files) {
        source_text_free(&file->source);
    }
    text_list sentences = {0};
    add_sentence(&sentences,
                 "This page holds source code from {files}. To share it without that, write it "
                 "again with `--no-source`.",
                 search.shown, arena);
    add_sentence(&sentences,
                 "The source of {files} is left out, because the text that was built was not "
                 "found. If it is in another folder, name that with `--source`.",
                 search.left_out, arena);
    return sentences;
}

void remove_source(struct results *runs, size_t count) {
    struct arena arena = {0};
    blamed_line_list blamed = blamed_lines_of(runs, count, &arena);
    FOR_EACH(line, blamed) {
        *line->text = NULL;
    }
    arena_free(&arena);
    for (struct results *run = runs; run < runs + count; run++) {
        if (run->profile) {
            struct profile_result *profile = arena_copy(&run->arena, run->profile, sizeof *profile);
            LIST_RESET(profile->sources);
            run->profile = profile;
        }
    }
}
