#include "platform/module.h"

#include "common/storage.h"
#include "common/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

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
    module->float_mode = float_mode_swap((struct float_mode){0});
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

/* The loader knows a library by its name and its inode, so the copy stays open. */
bool module_load_copy(struct module *module, const char *path, struct failure *failure) {
    int original = open(path, O_RDONLY | O_CLOEXEC);
    int copy = original < 0 ? -1 : memfd_create("cacheduel-case", MFD_CLOEXEC);
    ssize_t copied = -1;
    while (copy >= 0 && (copied = sendfile(copy, original, NULL, INT_MAX)) > 0) {
    }
    bool is_whole = copied == 0 || FAIL(failure, "%s", strerror(errno));
    if (original >= 0) {
        close(original);
    }
    return is_whole && module_load(module, format_word("/proc/self/fd/%d", copy).text, failure);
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

bool program_has_symbol(const char *name) {
    return dlsym(RTLD_DEFAULT, name) != NULL;
}
