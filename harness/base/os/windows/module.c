#include "base/os/module.h"

#include "base/os/lock.h"
#include "base/os/windows/image.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void note_missing_import(void *missing, const struct import *import) {
    HMODULE library = LoadLibraryExA(import->library, NULL, DONT_RESOLVE_DLL_REFERENCES);
    struct sentence *words = missing;
    if (!*words->text && !library) {
        SAY(words, "it needs %s, which is neither beside it nor on the PATH", import->library);
    } else if (!*words->text && !GetProcAddress(library, import->name)) {
        SAY(words, "it needs a newer %s, which has %s", import->library,
            readable_symbol(import->name).text);
    }
    FreeLibrary(library);
}

/* Windows does not say which DLL or function it has not found. */
static bool explain_refusal(const struct image *file, struct failure *failure) {
    bool lacks_import =
        GetLastError() == ERROR_MOD_NOT_FOUND || GetLastError() == ERROR_PROC_NOT_FOUND;
    struct sentence general = describe_last_error(), missing = {{0}};
    if (lacks_import) {
        for_each_import(file, note_missing_import, &missing);
    }
    return FAIL(failure, "%s", text_or(missing.text, general.text));
}

static void measure_image(struct module *module, const struct image *file) {
    const IMAGE_OPTIONAL_HEADER64 *header = &image_headers(file)->OptionalHeader;
    module->image = module->handle;
    module->image_bytes = header->SizeOfImage;
    module->start_in_file = header->ImageBase;
    module->code = (struct memory_range){module->image + header->BaseOfCode, header->SizeOfCode};
}

static bool belongs_to_windows(HMODULE library) {
    struct path windows = {{0}}, path = {{0}};
    UINT length = GetSystemDirectoryA(windows.text, sizeof windows.text);
    GetModuleFileNameA(library, path.text, sizeof path.text - 1);
    return _strnicmp(path.text, windows.text, length) == 0;
}

static void redirect_module(HMODULE module, struct buffer *done);

static void redirect_import(void *done, const struct import *import) {
    redirect_allocator(import);
    redirect_rand(import);
    redirect_module(GetModuleHandleA(import->library), done);
}

/* And the libraries that it needs, since operator new may be in one. */
static void redirect_module(HMODULE module, struct buffer *done) {
    bool is_new = module;
    for (size_t i = 0; is_new && i < done->used / sizeof(HANDLE); i++) {
        is_new = ((HMODULE *)done->data)[i] != module;
    }
    if (is_new) {
        *(HMODULE *)buffer_append(done, sizeof(HANDLE)) = module;
    }
    if (is_new && !belongs_to_windows(module)) {
        for_each_import(&(struct image){(const char *)module}, redirect_import, done);
    }
}

/* What it needs is looked for beside it too, if its path is whole and has backslashes. */
bool module_load(struct module *module, const char *path, struct failure *failure) {
    struct path whole = {{0}};
    struct image file;
    *module = (struct module){0};
    if (!image_read(&file, path, failure)) {
        return false;
    }
    GetFullPathNameA(path, sizeof whole.text, whole.text, NULL);
    expect_threads();
    module->handle = LoadLibraryExA(whole.text, NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
    bool is_loaded = module->handle || explain_refusal(&file, failure);
    module->float_mode = float_mode_swap((struct float_mode){0});
    if (is_loaded) {
        module->path = _strdup(whole.text);
        measure_image(module, &file);
        struct buffer redirected = {0};
        redirect_module(module->handle, &redirected);
        buffer_free(&redirected);
    }
    free((char *)file.start);
    return is_loaded;
}

bool module_load_copy(struct module *module, const char *path, struct failure *failure) {
    struct path copy;
    return make_temporary_library(&copy, failure) &&
           (check_call(CopyFileA(path, copy.text, FALSE)) ||
            FAIL(failure, "%s", strerror(errno))) &&
           module_load(module, copy.text, failure);
}

void module_unload(struct module *module) {
    if (module->handle) {
        FreeLibrary(module->handle);
    }
    free((char *)module->path);
    *module = (struct module){0};
}

void *module_symbol(const struct module *module, const char *name) {
    return module->handle ? __extension__(void *) GetProcAddress(module->handle, name) : NULL;
}

/* Only OpenMP's are asked for. A program that has libgomp within it shares none. */
bool program_has_symbol(const char *name) {
    static HMODULE shared_openmp;
    static bool has_looked; /* before any library that needs it is loaded */
    shared_openmp = has_looked ? shared_openmp : GetModuleHandleA("libgomp-1.dll");
    has_looked = true;
    return shared_openmp && GetProcAddress(shared_openmp, name);
}

struct word library_with_code(const void *code) {
    struct path path = {{0}};
    HMODULE library = module_with(code);
    if (library && library != GetModuleHandleA(NULL)) {
        GetModuleFileNameA(library, path.text, sizeof path.text - 1);
    }
    return word_from(path_basename(path.text));
}

/* The C library's start-up code has a little of each. */
static bool is_static_data(const IMAGE_SECTION_HEADER *section) {
    const DWORD least_bytes = 4096;
    return text_matches(format_word("%.8s", section->Name).text, ".data .bss .rdata") &&
           section->Misc.VirtualSize >= least_bytes;
}

struct static_data find_static_data(const struct module *module) {
    struct static_data data = {0};
    const IMAGE_NT_HEADERS64 *headers = image_headers(&(struct image){module->image});
    for (size_t i = 0; i < headers->FileHeader.NumberOfSections; i++) {
        const IMAGE_SECTION_HEADER *section = IMAGE_FIRST_SECTION(headers) + i;
        if (is_static_data(section) && data.count < COUNT_OF(data.sections)) {
            data.sections[data.count++] = (struct memory_range){
                module->image + section->VirtualAddress, section->Misc.VirtualSize};
        }
    }
    return data;
}

/* Each DLL takes its allocator from its own imports, and its thread-local data needs no room. */

void make_room_for_modules(void) {
}

const char *module_allocator(const struct module *module) {
    (void)module;
    return NULL;
}
