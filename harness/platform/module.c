#include "platform/module.h"

#include "common/storage.h"
#include "common/text.h"
#include "platform/float_mode.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

static const char anchor; /* an address in this program */

static int measure_image(struct dl_phdr_info *loaded, size_t size, void *context) {
    (void)size;
    struct module *module = context;
    if (!text_equal(loaded->dlpi_name, module->path)) {
        return 0;
    }
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers
    module->image = (const char *)loaded->dlpi_addr;
    for (size_t i = 0; i < loaded->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &loaded->dlpi_phdr[i];
        module->image_bytes = size_max(module->image_bytes, segment->p_vaddr + segment->p_memsz);
    }
    return 1;
}

/* A bundle starts the program through its own loader, and then /proc/self/exe is that loader. */
struct path program_path(void) {
    struct path path = {{0}};
    Dl_info self;
    bool through_loader = getauxval(AT_BASE) == 0 && dladdr(&anchor, &self) != 0;
    if (!realpath(through_loader ? self.dli_fname : "/proc/self/exe", path.text)) {
        *path.text = '\0';
    }
    return path;
}

bool module_load(struct module *module, const char *path, struct failure *failure) {
    /* A bare name would be searched for among the system's libraries. */
    struct path explicit = {{0}};
    text_append(explicit.text, sizeof explicit.text, "%s%s", strchr(path, '/') ? "" : "./", path);
    *module = (struct module){dlopen(explicit.text, RTLD_NOW | RTLD_LOCAL)};
    float_mode_swap((struct float_mode){0}); /* -ffast-math gives a library code that changes it */
    struct link_map *link = NULL;
    if (!module->handle && !allows_programs(path)) {
        return FAIL(failure, "it is on a file system that is mounted noexec; move it to another");
    }
    if (!module->handle || dlinfo(module->handle, RTLD_DI_LINKMAP, &link) != 0) {
        return FAIL(failure, "%s", dlerror());
    }
    module->path = link->l_name;
    dl_iterate_phdr(measure_image, module);
    return true;
}

void module_unload(struct module *module) {
    if (module->handle) {
        dlclose(module->handle);
    }
    *module = (struct module){0};
}

void *module_symbol(const struct module *module, const char *name) {
    return dlsym(module->handle, name);
}
