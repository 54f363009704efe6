#include "additions.h"

#include "elf_symbols.h"
#include "module.h"
#include "watch.h"

#include <ctype.h>
#include <stdlib.h>

#define DESCRIPTOR_PREFIX "cd_variant_"

enum { LONGEST_NAME = 40, LOADING_SECONDS = 10 };

struct contents {
    struct word descriptors[ADDITION_LIMIT + 1];
    size_t count;
    bool allocates_elsewhere;
};

bool check_variant_name(const struct workload *workload, const char *name,
                        struct failure *failure) {
    bool valid = *name && strlen(name) <= LONGEST_NAME && !isdigit((unsigned char)*name);
    for (const char *c = name; *c; c++) {
        valid &= isalnum((unsigned char)*c) || *c == '_';
    }
    if (!valid) {
        return FAIL(failure,
                    "a variant's name is a C identifier of up to %d characters, not '%.80s'",
                    LONGEST_NAME, name);
    }
    struct variant_list taken = variants_of(workload, 0);
    for (size_t i = 0; i < taken.count; i++) {
        if (text_equal(taken.variants[i]->name, name)) {
            return FAIL(failure, "%s has a variant called %s already; choose another name",
                        workload->name, name);
        }
    }
    return true;
}

static void note_symbol(void *context, const char *name, bool defined) {
    /* The last two are new and new[]. */
    static const char *const allocators[] = {"malloc",         "calloc", "realloc", "aligned_alloc",
                                             "posix_memalign", "mmap",   "_Znw",    "_Zna"};
    struct contents *contents = context;
    if (defined && text_starts_with(name, DESCRIPTOR_PREFIX) && contents->count <= ADDITION_LIMIT) {
        text_append(contents->descriptors[contents->count++].text, sizeof(struct word), "%s", name);
    }
    for (size_t i = 0; !defined && i < COUNT_OF(allocators); i++) {
        contents->allocates_elsewhere |= text_starts_with(name, allocators[i]);
    }
}

static int compare_words(const void *left, const void *right) {
    return strcmp(left, right);
}

/* Its constructors may crash or hang, which must not take the other variants along. */
static void try_loading(struct watch *watch, void *path) {
    watch_step(watch, (struct step){.activity = LOADING, .cpu_limit = LOADING_SECONDS});
    module_load(&(struct module){0}, path, &(struct failure){{0}});
    watch_abandon(watch, STATUS_OK, "done");
}

static void adopt_descriptor(struct addition *addition, const struct cd_variant *given) {
    if (given->abi_version != CD_ABI_VERSION ||
        given->size < offsetof(struct cd_variant, summary)) {
        describe_failure(&addition->defect,
                         "header-version mismatch: it was built against version %u of variant.h, "
                         "and this cacheduel has %d; build it again",
                         (unsigned)given->abi_version, CD_ABI_VERSION);
        return;
    }
    memcpy(&addition->variant, given, size_min(given->size, sizeof *given));
}

/* Its names come from the symbol, since a defective descriptor cannot be read. */
static struct addition *enter(const char *symbol, struct failure *failure) {
    struct word pattern = {{0}};
    const char *name = symbol + strlen(DESCRIPTOR_PREFIX);
    text_append(pattern.text, sizeof pattern.text, "%.*s", (int)strcspn(name, "_"), name);
    name += strlen(pattern.text) + (name[strlen(pattern.text)] != '\0');
    const struct workload *workload = NULL;
    if (!find_workload(pattern.text, &workload, failure) ||
        !check_variant_name(workload, name, failure)) {
        return NULL;
    }
    struct addition *addition = catalog_add();
    if (!addition) {
        describe_failure(failure, "at most %d variants can be added", ADDITION_LIMIT);
        return NULL;
    }
    text_append(addition->name.text, sizeof addition->name.text, "%s", name);
    addition->variant = (struct cd_variant){.pattern = workload->name, .operations = ""};
    return addition;
}

static bool add_library(const char *library, const char *path, struct failure *failure) {
    struct contents contents = {0};
    if (!for_each_symbol(library, note_symbol, &contents, failure)) {
        return false;
    }
    if (contents.count == 0) {
        return FAIL(failure, "%s has no variant; end it with CD_VARIANT, as `cacheduel new` does",
                    path);
    }
    qsort(contents.descriptors, contents.count, sizeof(struct word), compare_words);
    struct outcome trial = watch_run(try_loading, (char *)library);
    struct module module = {0}; /* which stays loaded for as long as the catalog is used */
    if (trial.status == STATUS_OK && !module_load(&module, library, failure)) {
        const char *cause = strstr(failure->message, "undefined symbol");
        return FAIL(failure, "cannot load %s: %s%s", path, cause ? cause : failure->message,
                    cause ? "; name its source or library in --cflags" : "");
    }
    for (size_t i = 0; i < contents.count; i++) {
        struct addition *addition = enter(contents.descriptors[i].text, failure);
        if (!addition) {
            return FAIL(failure, "%s: %s", path, failure->message);
        }
        struct cd_variant *variant = &addition->variant;
        const char *pattern = variant->pattern;
        const struct cd_variant *given =
            module.handle ? module_symbol(&module, contents.descriptors[i].text) : NULL;
        if (given) {
            adopt_descriptor(addition, given);
        } else {
            addition->defect = trial.reason;
        }
        variant->pattern = pattern;
        variant->name = addition->name.text;
        variant->kind = CD_USER;
        variant->allocates_elsewhere |= contents.allocates_elsewhere;
        addition->path = path;
        addition->digest = file_digest(library);
    }
    return true;
}

bool add_variants_from(const char *path, const struct recipe *recipe, struct failure *failure) {
    if (file_kind_of(path) == FILE_ABSENT) {
        return FAIL(failure, "cannot add %s: there is no such file", path);
    }
    if (!is_source_file(path)) {
        return add_library(path, path, failure);
    }
    struct path library;
    if (!compile_variant(path, recipe, false, &library, failure)) {
        return false;
    }
    bool added = add_library(library.text, path, failure);
    remove(library.text);
    return added;
}
