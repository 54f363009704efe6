#include "profile/source_excerpts.h"

#include "platform/files.h"
#include "stats/miss_cost.h"

enum { MOST_LINES = 30, LINES_AROUND = 4, LONGEST_TEXT = 200 };
#define LEAST_SHARE 0.005

static const char *tidy(char *text, struct arena *arena) {
    char wide[LONGEST_TEXT] = "";
    text[strcspn(text, "\r")] = '\0';
    for (const char *part; (part = text_split(&text, '\t'));) {
        text_append(wide, sizeof wide, "%s%s", part, text ? "    " : "");
    }
    return text_or(arena_text(arena, wide), " ");
}

static void add_file(struct profile_result *profile, const subgroup_list *lines,
                     const struct code_place *first, struct arena *arena) {
    char *content = file_kind_of(first->path) == FILE_WITH_CONTENT
                        ? file_read(first->path, &(size_t){0}, &(struct failure){{0}})
                        : NULL;
    char *rest = content && text_starts_with(content, "\xef\xbb\xbf") ? content + 3 : content;
    struct source_excerpt *open = NULL;
    char *text = NULL;
    for (size_t number = 1; (text = text_split(&rest, '\n')) && (rest || *text); number++) {
        bool is_near = false;
        FOR_EACH(line, *lines) {
            const struct code_place *place = line->example->key.kind.place;
            is_near |= number + LINES_AROUND - place->line <= (size_t)2 * LINES_AROUND &&
                       text_equal(place->path, first->path);
        }
        if (is_near && !open) {
            open = LIST_APPEND(arena, profile->sources);
            *open = (struct source_excerpt){arena_text(arena, first->file), number};
        }
        open = is_near ? open : NULL;
        if (open) {
            *LIST_APPEND(arena, open->lines) = tidy(text, arena);
        }
    }
    free(content);
}

void add_source_excerpts(struct profile_result *profile, const struct figuring *figuring,
                         const struct group *program) {
    subgroup_list lines = split_group(figuring, program, BY_LINE);
    size_t count = 0;
    while (count < size_min(lines.count, MOST_LINES) &&
           share_of_cost(&lines.items[count].traffic, profile) >= LEAST_SHARE) {
        count++;
    }
    lines.count = count;
    text_list paths = {0};
    FOR_EACH(line, lines) {
        const struct code_place *place = line->example->key.kind.place;
        size_t known = paths.count;
        if (add_if_new(figuring->arena, &paths, place->path) == known) {
            add_file(profile, &lines, place, figuring->arena);
        }
    }
}
