#include "base/stand_in.h"

#include "base/digest.h"
#include "base/os/files.h"
#include "base/text.h"

#include <stdlib.h>

#define ELLIPSIS "..."
enum { DIGITS = 12 };

static bool find_file(const char *digits, struct path *file) {
    return user_cache_file(format_word("value-%.*s", DIGITS, digits).text, file);
}

const char *stand_in_for(const char *value, struct arena *arena) {
    struct word digest = format_digest(digest_text(0, value));
    struct path file;
    if (find_file(digest.text, &file) && file_kind_of(file.text) == FILE_ABSENT) {
        file_replace(file.text, value, strlen(value), &(struct failure){{0}});
    }
    return arena_format(arena, ELLIPSIS "%.*s", DIGITS, digest.text);
}

const char *stand_in_for_folder_of(const char *path, struct arena *arena) {
    const char *name = path_basename(path);
    const char *folder = arena_format(arena, "%.*s", (int)(name - path), path);
    return *folder ? arena_format(arena, "%s/%s", stand_in_for(folder, arena), name) : path;
}

const char *value_behind(const char *word, struct arena *arena) {
    if (!text_starts_with(word, ELLIPSIS)) {
        return word;
    }
    const char *digits = word + strlen(ELLIPSIS);
    const char *rest = digits + strspn(digits, "0123456789abcdef");
    if (rest != digits + DIGITS || (*rest && *rest != '/')) {
        return *digits ? word : NULL; /* files from 1.1.0 have the dots alone */
    }
    struct path file;
    char *value = find_file(digits, &file)
                      ? file_read(file.text, &(size_t){0}, &(struct failure){{0}})
                      : NULL;
    const char *whole = *rest   ? arena_format(arena, "%s%s", text_or(value, ""), rest + 1)
                        : value ? arena_text(arena, value)
                                : NULL;
    free(value);
    return whole;
}
