#include "base/os/module.h"

#include "base/os/command_line.h"
#include "base/storage.h"
#include "base/text.h"

#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

static Elf_Scn *find_section(Elf *elf, unsigned type, GElf_Shdr *header) {
    Elf_Scn *section = NULL;
    while ((section = elf_nextscn(elf, section)) &&
           !(gelf_getshdr(section, header) && header->sh_type == type)) {
    }
    return section;
}

bool for_each_symbol(const char *path, void (*visit)(void *context, const char *name, bool defined),
                     void *context, struct failure *failure) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return FAIL(failure, "cannot read %s: %s", path, strerror(errno));
    }
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    GElf_Shdr header = {0};
    Elf_Data *symbols = gelf_getclass(elf) == ELFCLASS64
                            ? elf_getdata(find_section(elf, SHT_DYNSYM, &header), NULL)
                            : NULL;
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        if (name) {
            visit(context, name, symbol.st_shndx != SHN_UNDEF);
        }
    }
    elf_end(elf);
    close(descriptor);
    return symbols || FAIL(failure, "%s is neither C, C++ nor a 64-bit shared library", path);
}

function_symbol_list read_function_symbols(const char *path, struct arena *arena) {
    function_symbol_list functions = {0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return functions;
    }
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    GElf_Shdr header = {0};
    Elf_Data *symbols = elf_getdata(find_section(elf, SHT_SYMTAB, &header), NULL);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        if (name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size > 0) {
            *LIST_APPEND(arena, functions) = (struct function_symbol){
                arena_format(arena, "%s", name), symbol.st_value, symbol.st_size};
        }
    }
    elf_end(elf);
    close(descriptor);
    return functions;
}

bool demangle_microsoft_name(const char *name, struct sentence *plain) {
    (void)name, (void)plain;
    return false;
}

static bool is_static_data(const char *name, const GElf_Shdr *header) {
    static const char *const names[] = {".data", ".bss", ".rodata", ".ldata", ".lbss", ".lrodata"};
    /* Any library has a little of each, for the loader and for its constants. */
    size_t least_bytes = header->sh_flags & SHF_WRITE ? 256 : 4096;
    bool named = false;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        named |= text_equal(name, names[i]);
    }
    return named && header->sh_size >= least_bytes;
}

struct static_data find_static_data(const struct module *module) {
    struct static_data data = {0};
    int descriptor = open(module->path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return data;
    }
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL;
         data.count < COUNT_OF(data.sections) && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) &&
            is_static_data(elf_strptr(elf, names, header.sh_name), &header)) {
            data.sections[data.count++] =
                (struct memory_range){module->image + header.sh_addr, header.sh_size};
        }
    }
    elf_end(elf);
    close(descriptor);
    return data;
}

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
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X) {
            module->code =
                (struct memory_range){module->image + segment->p_vaddr, segment->p_memsz};
        }
    }
    return 1;
}

struct word library_with_code(const void *code) {
    Dl_info found, self;
    bool is_library =
        dladdr(code, &found) && dladdr(&anchor, &self) && found.dli_fbase != self.dli_fbase;
    return word_from(is_library ? path_basename(found.dli_fname) : "");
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

static int own_argument_count;

void note_own_arguments(int count) {
    own_argument_count = count;
}

/* The words with which the system started this process, a loader's included. */
static struct command_line own_command_line(void) {
    struct command_line line = {0};
    size_t size = 0;
    char *words = file_read("/proc/self/cmdline", &size, &(struct failure){{0}});
    for (size_t at = 0; words && at < size; at += strlen(words + at) + 1) {
        command_line_add(&line, words + at);
    }
    free(words);
    return line;
}

/* By a descriptor, since its file may be replaced during a run. A bundle starts it through a
 * loader, whose words come first. */
void command_line_add_own_program(struct command_line *line) {
    static struct command_line own;
    if (command_line_length(&own) == 0) {
        assert(own_argument_count > 0); /* child_serve was called */
        struct command_line all = own_command_line();
        for (size_t i = 0; i + (size_t)own_argument_count < command_line_length(&all); i++) {
            command_line_add(&own, command_line_word(&all, i));
        }
        int file = open(command_line_length(&own) ? program_path().text : "/proc/self/exe", O_PATH);
        command_line_add(&own, format_word("/proc/self/fd/%d", file).text);
        command_line_free(&all);
    }
    for (size_t i = 0; i < command_line_length(&own); i++) {
        command_line_add(line, command_line_word(&own, i));
    }
}

void make_room_for_modules(void) {
    static const char tunable[] = "glibc.rtld.optional_static_tls";
    const char *given = text_or(getenv("GLIBC_TUNABLES"), "");
    if (strstr(given, tunable)) {
        return;
    }
    struct path tunables = {{0}}, program = {{0}};
    SAY(&tunables, "%s%s%s=16384", given, *given ? ":" : "", tunable);
    struct command_line line = own_command_line();
    if (command_line_length(&line) > 0 && realpath("/proc/self/exe", program.text) &&
        setenv("GLIBC_TUNABLES", tunables.text, true) == 0) {
        execv(program.text, command_line_end(&line));
    }
    command_line_free(&line);
}

bool module_load(struct module *module, const char *path, struct failure *failure) {
    /* A bare name would be searched for among the system's libraries. */
    struct path explicit = {{0}};
    SAY(&explicit, "%s%s", strchr(path, '/') ? "" : "./", path);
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

static const char *allocator_behind(void *handle) {
    Dl_info allocator, c_library;
    return dladdr(dlsym(handle, "malloc"), &allocator) &&
                   dladdr(dlsym(RTLD_NEXT, "gnu_get_libc_version"), &c_library) &&
                   allocator.dli_fbase != c_library.dli_fbase
               ? allocator.dli_fname
               : NULL;
}

const char *module_allocator(const struct module *module) {
    const char *preloaded = allocator_behind(RTLD_NEXT);
    const char *linked = module->handle ? allocator_behind(module->handle) : NULL;
    return preloaded ? preloaded : text_equal(linked, module->path) ? NULL : linked;
}

static bool is_allocator(const char *library) {
    void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    bool found = handle && allocator_behind(handle);
    if (handle) {
        dlclose(handle);
    }
    return found;
}

char **variables_with_allocator(const char *allocator) {
    static struct path preloads;
    struct path inherited = {{0}};
    *preloads.text = '\0';
    SAY(&inherited, "%s", text_or(getenv("LD_PRELOAD"), ""));
    SAY(&preloads, "LD_PRELOAD=%s", text_or(allocator, ""));
    for (char *rest = inherited.text, *library; (library = strsep(&rest, " :"));) {
        if (*library && !is_allocator(library)) {
            SAY(&preloads, " %s", library);
        }
    }
    size_t count = 0;
    while (environ[count]) {
        count++;
    }
    char **variables = must_allocate(count + 2, sizeof *variables);
    char **next = variables;
    *next++ = preloads.text;
    for (size_t i = 0; i < count; i++) {
        if (!text_starts_with(environ[i], "LD_PRELOAD=")) {
            *next++ = environ[i];
        }
    }
    return variables;
}
