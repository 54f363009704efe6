#include "analyze/source_text.h"

#include "catalog/kit.h"

enum { LONGEST_TEXT = 160 };

/* Our own variants were compiled elsewhere, and the kit has their sources. */
static struct path find_source(const struct traced_library *library, const char *file) {
    static const char folder[] = "variants/";
    const char *ours = NULL;
    for (const char *at = file; !library->timed && (at = strstr(at, folder)); at++) {
        ours = at + strlen(folder);
    }
    struct path path = ours ? kit_path(KIT_VARIANT_SOURCES) : (struct path){{0}};
    text_append(path.text, PATH_SIZE, "%s%s", ours ? "/" : "", ours ? ours : file);
    return path;
}

const char *read_source_line(const struct traced_library *library, const char *file, int line,
                             struct arena *arena) {
    struct path path = find_source(library, file);
    size_t size = 0;
    char *content = file_kind_of(path.text) == FILE_WITH_CONTENT
                        ? file_read(path.text, &size, &(struct failure){{0}})
                        : NULL;
    char *rest = content;
    char *text = NULL;
    for (int i = 0; i < line && (i == 0 || text); i++) {
        text = text_split(&rest, '\n');
    }
    if (text) {
        text += strspn(text, " \t");
        text[size_min(strcspn(text, "\r"), LONGEST_TEXT)] = '\0';
        for (char *tab = text; (tab = strchr(tab, '\t'));) {
            *tab = ' ';
        }
    }
    const char *kept = arena_text(arena, text);
    free(content);
    return kept;
}
