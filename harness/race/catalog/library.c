#include "race/catalog/library.h"

#include "base/storage.h"

#include <string.h>

struct symbol_search {
    struct library *library;
    struct arena *arena;
};

static void note_symbol(void *context, const char *name, bool defined) {
    /* The last two are new and new[]. */
    static const char *const allocators[] = {
        "malloc", "calloc",          "realloc",      "aligned_alloc", "posix_memalign",
        "mmap",   "_aligned_malloc", "VirtualAlloc", "_Znw",          "_Zna"};
    const struct symbol_search *search = context;
    struct library *library = search->library;
    if (defined) {
        library->defines_allocator |= text_equal(name, "malloc") || text_equal(name, "_Znwm");
        if (text_starts_with(name, "cd_")) {
            *LIST_APPEND(search->arena, library->exports) =
                arena_copy(search->arena, name, strlen(name) + 1);
        }
        return;
    }
    for (size_t i = 0; i < COUNT_OF(allocators); i++) {
        library->calls_malloc |= text_starts_with(name, allocators[i]);
    }
    if (text_starts_with(name, "GOMP_") || text_starts_with(name, "__kmpc_")) {
        library->calls_openmp = true;
        library->has_other_openmp |= !program_has_symbol(name);
    }
}

static int compare_texts(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

struct loading_request {
    struct path library;
};

static void load_in_child(const void *opaque, void *reply) {
    const struct loading_request *request = opaque;
    (void)reply;
    child_begin_step(LOADING_SECONDS);
    module_load(&(struct module){0}, request->library.text, &(struct failure){{0}});
}

CHILD_JOB(loading_job, load_in_child, struct loading_request, char);

/* Its constructors may crash or hang, which must not take the other variants along. */
static struct reason try_loading(const char *file) {
    struct loading_request request = {{{0}}};
    SAY(&request.library, "%s", file);
    char no_reply = 0;
    return reason_of_child(child_run(&loading_job, &request, &no_reply),
                           (struct step){.activity = LOADING, .cpu_limit = LOADING_SECONDS},
                           &(struct reason){REASON_NONE});
}

static bool load_from(struct library *library, const char *file, struct arena *arena,
                      struct failure *failure) {
    const char *name = library->path ? library->path : library->recipe.sources.items[0];
    if (!for_each_symbol(file, note_symbol, &(struct symbol_search){library, arena}, failure)) {
        return false;
    }
    LIST_SORT(library->exports, compare_texts);
    library->digest = file_digest(file);
    if (library->exports.count == 0) {
        return true;
    }
    library->defect = try_loading(file);
    if (reason_aborts(&library->defect)) {
        return FAIL(failure, "cannot load %s: %s", name, reason_message(&library->defect).text);
    }
    if (library->defect.code != REASON_NONE) {
        return true;
    }
    if (!module_load(&library->module, file, failure)) {
        const char *cause = strstr(failure->text, "undefined symbol");
        return FAIL(failure, "cannot load %s: %s%s", name, cause ? cause : failure->text,
                    cause ? "; name its source or library in --cflags" : "");
    }
    library->statics = library->path ? find_static_data(&library->module) : (struct static_data){0};
    return true;
}

bool library_open(struct library *library, struct arena *arena, struct failure *failure) {
    if (library->recipe.sources.count == 0) {
        bool is_loaded = load_from(library, library->path, arena, failure);
        library->file = arena_text(arena, keep_open(library->path).text);
        return is_loaded;
    }
    if (library->file) {
        return load_from(library, library->file, arena, failure);
    }
    struct compilation built = {&library->recipe};
    if (!recipe_complete(&library->recipe, arena, failure) || !compile_all(&built, 1, failure)) {
        return false;
    }
    library->file = arena_text(arena, keep_open(built.output.text).text);
    bool loaded = load_from(library, built.output.text, arena, failure);
    remove(built.output.text);
    return loaded;
}
