#include "run/case_copy.h"

#include "run/supervisor.h"

struct case_copy *case_copy_create(const struct cd_variant *variant, const char *file,
                                   struct malloc_heap *heap, uint64_t seed) {
    const struct plugin *plugin = plugin_of(variant);
    struct case_copy *copy = must_allocate(1, sizeof *copy);
    copy->variant = *variant;
    copy->heap = heap;
    rand_state_start(&copy->rand, (unsigned)seed);
    if (!plugin) {
        return copy;
    }
    struct failure failure;
    case_copy_enter(copy); /* what the constructors of its globals allocate is its own too */
    bool loaded = module_load_copy(&copy->module, file ? file : plugin->library->file, &failure);
    case_copy_leave();
    if (!loaded) {
        supervisor_stop(reason_with_text(REASON_COPY_NOT_LOADED, failure.message));
    }
    copy->variant.operations = module_symbol(&copy->module, plugin->symbol);
    copy->statics = find_static_data(&copy->module);
    return copy;
}

void case_copy_enter(struct case_copy *copy) {
    rand_state_resume(&copy->rand);
    malloc_heap_select(copy->heap);
}

void case_copy_leave(void) {
    malloc_heap_select(NULL);
}
