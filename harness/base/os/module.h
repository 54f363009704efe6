/* Shared libraries: what their files hold, and loading them while the program runs. */
#ifndef HARNESS_BASE_OS_MODULE_H
#define HARNESS_BASE_OS_MODULE_H

#include "base/arena.h"
#include "base/failure.h"
#include "base/os/command_line.h"
#include "base/os/conventions.h"
#include "base/os/cpu.h"
#include "base/os/files.h"
#include "base/os/pages.h"

#include <stddef.h>

/* Zero is valid, and not loaded. */
struct module {
    void *handle;
    const char *path;
    const char *image; /* where its code and constants are */
    size_t image_bytes;
    uint64_t start_in_file; /* the address that its debug information has for `image` */
    struct memory_range code;
    struct float_mode float_mode; /* that loading it set, as -ffast-math does; it is not in force */
};

/* For the compiler. Calls within such a library are as direct as those within the program. */
#define MODULE_BUILD_FLAGS                                                                         \
    (ON_WINDOWS ? "-shared" : "-shared -fPIC -fno-semantic-interposition -Wl,-Bsymbolic -pthread")

/* Without the first, GCC may spill AVX registers with aligned moves to a stack that is not aligned.
 * Without the second, all the builds of a C++ file would share the static members of its templates.
 */
#define MODULE_FLAGS_OF_GCC (ON_WINDOWS ? "-Wa,-muse-unaligned-vector-move" : "-fno-gnu-unique")

/* This program's own file, or empty. */
struct path program_path(void);

/* The words that start this program again, without its arguments. The first takes main's count. */
void note_own_arguments(int count);
void command_line_add_own_program(struct command_line *line);

/* Starts this program again, unless it has been, with room for the thread-local data of libraries
 * such as jemalloc. The loader sets that room aside only as a program starts. */
void make_room_for_modules(void);

/* On failure, gives the loader's own words. */
bool module_load(struct module *module, const char *path, struct failure *failure);
/* Loads it again, with globals of its own, which its constructors set up again. */
bool module_load_copy(struct module *module, const char *path, struct failure *failure);
void module_unload(struct module *module);

/* NULL if it has none of that name. */
void *module_symbol(const struct module *module, const char *name);

/* The file of the library that would serve malloc if the module were a program: one that this
 * program was given in LD_PRELOAD, or else one that the module links. NULL for the C library, and
 * for the module itself. `module` may be one that is not loaded. */
const char *module_allocator(const struct module *module);
/* On Linux: the environment for a program whose malloc is that library's, or the C library's if it
 * is NULL. Release it with free. */
char **variables_with_allocator(const char *allocator);

/* Whether this program, or a library that it started with, has that symbol. */
bool program_has_symbol(const char *name);

bool for_each_symbol(const char *path, void (*visit)(void *context, const char *name, bool defined),
                     void *context, struct failure *failure);

struct function_symbol {
    const char *name;
    uint64_t address, bytes;
    const char *library; /* if the toolchain linked it in of its own accord, else NULL */
};

typedef LIST_OF(struct function_symbol) function_symbol_list;

/* Of a program or a library, the static ones too. None if it has been stripped. */
function_symbol_list read_function_symbols(const char *path, struct arena *arena);
/* False if it is none, as on Linux. */
bool demangle_microsoft_name(const char *name, struct sentence *plain);
struct sentence demangled_symbol(const char *name);
/* Demangled, and without arguments. */
struct word readable_symbol(const char *name);

/* The file name of the loaded library that has this code. Empty in this program itself. */
struct word library_with_code(const void *code);

/* Where the static arrays of a loaded library are. Zero is none. */
struct static_data {
    struct memory_range sections[6];
    size_t count;
};

/* While its file still exists. */
struct static_data find_static_data(const struct module *module);

#endif
