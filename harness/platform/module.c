#include "module.h"

#include "storage.h"
#include "text.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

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

bool module_load_companion(struct module *module, const char *suffix, struct failure *failure) {
    char path[PATH_MAX] = "";
    if (readlink("/proc/self/exe", path, sizeof path - 1) < 0) {
        return FAIL(failure, "cannot find this program's own file: %s", strerror(errno));
    }
    text_append(path, sizeof path, "%s", suffix);
    *module = (struct module){dlopen(path, RTLD_NOW | RTLD_LOCAL)};
    struct link_map *link = NULL;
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
