#include "cli/report_source.h"

#include "base/kit.h"
#include "base/os/files.h"
#include "base/storage.h"
#include "cache/costs.h"
#include "present/sentence.h"
#include "profile/advice/findings.h"
#include "race/judge/lesson.h"
#include "results/source_text.h"

enum { MOST_COSTLY_LINES = 30, LINES_AROUND = 4, MOST_NAMES = 5 };
/* The current folder may be a whole disk. */
enum { MOST_FILES_UNASKED = 200000 };
#define LEAST_SHARE 0.005
#define LEAST_TIME_SHARE 0.02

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

/* A line that allocates may have no row, but any row of its file has the digest. */
static void add_line_of_finding(code_row_list *lines, const struct subject *subject,
                                const struct profile_result *profile, struct arena *arena) {
    FOR_EACH(row, profile->lines) {
        if (subject->kind == SUBJECT_LINE && text_equal(row->file, subject->file)) {
            *LIST_APPEND(arena, *lines) = (struct code_row){
                .file = row->file, .line = subject->line, .source_digest = row->source_digest};
            return;
        }
    }
}

/* Those with the most misses or time, and those that a finding leads to. */
static code_row_list costly_lines_of(const struct profile_result *profile, struct arena *arena) {
    code_row_list lines = {0};
    FOR_EACH(row, profile->lines) {
        if ((lines.count < MOST_COSTLY_LINES &&
             share_of_cost(&row->traffic, profile) >= LEAST_SHARE) ||
            row->time_share >= LEAST_TIME_SHARE) {
            *LIST_APPEND(arena, lines) = *row;
        }
    }
    worded_finding_list findings = describe_findings(profile, arena);
    FOR_EACH(finding, findings) {
        FOR_EACH(subject, finding->subjects) {
            add_line_of_finding(&lines, subject, profile, arena);
        }
    }
    return lines;
}

/* A profile or its worst frame. */
struct shown_profile {
    struct profile_result *profile;
    struct arena *arena;
    code_row_list costly;
};

typedef LIST_OF(struct shown_profile) shown_profile_list;

static shown_profile_list profiles_of(struct results *runs, size_t count, struct arena *arena) {
    shown_profile_list shown = {0};
    for (struct results *run = runs; run < runs + count; run++) {
        struct profile_result *profile = run->profile;
        for (int depth = 0; depth < 2 && profile; depth++, profile = profile->worst_frame) {
            *LIST_APPEND(arena, shown) =
                (struct shown_profile){profile, &run->arena, costly_lines_of(profile, arena)};
        }
    }
    return shown;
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

static void add_source_to_profile(struct source_search *search, const struct shown_profile *shown) {
    text_list done = {0};
    FOR_EACH(row, shown->costly) {
        const struct wanted_file *file = wanted_file(search, row->file, row->source_digest);
        size_t known = done.count;
        if (file && !file->source.content) {
            note_file(search, file->name, false);
        } else if (file && add_if_new(search->arena, &done, file->name) == known) {
            add_excerpts(shown->profile, shown->costly, file, shown->arena);
        }
    }
    FOR_EACH(excerpt, shown->profile->sources) {
        note_file(search, excerpt->file, true);
    }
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
    shown_profile_list profiles = profiles_of(runs, count, arena);
    FOR_EACH(shown, profiles) {
        FOR_EACH(row, shown->costly) {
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
    FOR_EACH(shown, profiles) {
        add_source_to_profile(&search, shown);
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
    shown_profile_list profiles = profiles_of(runs, count, &arena);
    FOR_EACH(shown, profiles) {
        LIST_RESET(shown->profile->sources);
    }
    arena_free(&arena);
}
