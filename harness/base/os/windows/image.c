#include "base/os/windows/image.h"

#include "base/os/module.h"
#include "base/trace_format.h"

#include <dbghelp.h>
#include <stdlib.h>
#include <string.h>

static bool holds(const struct image *image, uint64_t offset, uint64_t bytes) {
    return offset <= image->file_bytes && bytes <= image->file_bytes - offset;
}

const IMAGE_NT_HEADERS64 *image_headers(const struct image *image) {
    return (const void *)(image->start + ((const IMAGE_DOS_HEADER *)image->start)->e_lfanew);
}

static bool has_headers(const struct image *image) {
    const IMAGE_DOS_HEADER *stub = (const void *)image->start;
    if (!holds(image, 0, sizeof *stub) || stub->e_magic != IMAGE_DOS_SIGNATURE ||
        !holds(image, (uint64_t)stub->e_lfanew, sizeof(IMAGE_NT_HEADERS64))) {
        return false;
    }
    const IMAGE_NT_HEADERS64 *headers = image_headers(image);
    return headers->Signature == IMAGE_NT_SIGNATURE &&
           headers->FileHeader.Machine == IMAGE_FILE_MACHINE_AMD64 &&
           holds(image, (uint64_t)((const char *)IMAGE_FIRST_SECTION(headers) - image->start),
                 headers->FileHeader.NumberOfSections * sizeof(IMAGE_SECTION_HEADER));
}

bool image_read(struct image *image, const char *path, struct failure *failure) {
    char *content = file_read(path, &image->file_bytes, failure);
    image->start = content;
    if (content && !has_headers(image)) {
        free(content);
        return FAIL(failure, "%s is neither C, C++ nor a 64-bit DLL", path);
    }
    return content;
}

/* What lies so far into the loaded image. NULL if that is 0, or the file lacks so many bytes there.
 */
static const void *image_at(const struct image *image, uint64_t distance, size_t bytes) {
    if (distance == 0 || image->file_bytes == 0) {
        return distance ? image->start + distance : NULL;
    }
    const IMAGE_NT_HEADERS64 *headers = image_headers(image);
    for (size_t i = 0; i < headers->FileHeader.NumberOfSections; i++) {
        const IMAGE_SECTION_HEADER *section = IMAGE_FIRST_SECTION(headers) + i;
        uint64_t within = distance - section->VirtualAddress;
        if (within < section->SizeOfRawData &&
            holds(image, section->PointerToRawData + within, bytes)) {
            return image->start + section->PointerToRawData + within;
        }
    }
    return NULL;
}

static DWORD place_of_table(const struct image *image, size_t table) {
    return image_headers(image)->OptionalHeader.DataDirectory[table].VirtualAddress;
}

void for_each_export(const struct image *image,
                     void (*visit)(void *context, const char *name, const void *address),
                     void *context) {
    const IMAGE_EXPORT_DIRECTORY *table =
        image_at(image, place_of_table(image, IMAGE_DIRECTORY_ENTRY_EXPORT), sizeof *table);
    if (!table) {
        return;
    }
    size_t count = table->NumberOfNames;
    const DWORD *names = image_at(image, table->AddressOfNames, count * sizeof *names);
    const WORD *numbers = image_at(image, table->AddressOfNameOrdinals, count * sizeof *numbers);
    const DWORD *places =
        image_at(image, table->AddressOfFunctions, table->NumberOfFunctions * sizeof *places);
    for (size_t i = 0; names && numbers && places && i < count; i++) {
        const char *name = image_at(image, names[i], 1);
        if (name && numbers[i] < table->NumberOfFunctions) {
            visit(context, name, image_at(image, places[numbers[i]], 0));
        }
    }
}

void for_each_import(const struct image *image,
                     void (*visit)(void *context, const struct import *import), void *context) {
    const IMAGE_IMPORT_DESCRIPTOR *table = NULL;
    for (uint64_t place = place_of_table(image, IMAGE_DIRECTORY_ENTRY_IMPORT);
         (table = image_at(image, place, sizeof *table)) && table->Name; place += sizeof *table) {
        const uint64_t *entry = NULL;
        for (size_t at = 0;
             table->OriginalFirstThunk &&
             (entry = image_at(image, table->OriginalFirstThunk + at, sizeof *entry)) && *entry;
             at += sizeof *entry) {
            struct import import = {
                image_at(image, table->Name, 1),
                IMAGE_SNAP_BY_ORDINAL64(*entry)
                    ? NULL
                    : image_at(image, *entry + offsetof(IMAGE_IMPORT_BY_NAME, Name), 1),
                (void **)image_at(image, table->FirstThunk + at, sizeof(void *))};
            if (import.library && import.name) {
                visit(context, &import);
            }
        }
    }
}

void redirect(const struct import *import, any_function function) {
    DWORD protection = 0;
    if (VirtualProtect(import->slot, sizeof function, PAGE_EXECUTE_READWRITE, &protection)) {
        memcpy(import->slot, &function, sizeof function);
        VirtualProtect(import->slot, sizeof function, protection, &protection);
    }
}

HMODULE module_with(const void *address) {
    HMODULE module = NULL;
    GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS |
                           GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                       address, &module);
    return module;
}

/* --- Symbols. */

struct symbol_visit {
    void (*visit)(void *context, const char *name, bool defined);
    void *context;
};

static void visit_export(void *context, const char *name, const void *address) {
    const struct symbol_visit *symbols = context;
    (void)address;
    symbols->visit(symbols->context, name, true);
}

static void visit_import(void *context, const struct import *import) {
    const struct symbol_visit *symbols = context;
    symbols->visit(symbols->context, import->name, false);
}

bool for_each_symbol(const char *path, void (*visit)(void *context, const char *name, bool defined),
                     void *context, struct failure *failure) {
    struct image image;
    if (!image_read(&image, path, failure)) {
        return false;
    }
    for_each_export(&image, visit_export, &(struct symbol_visit){visit, context});
    for_each_import(&image, visit_import, &(struct symbol_visit){visit, context});
    free((char *)image.start);
    return true;
}

/* Its library is loaded only now, or it would slow down the start of every worker. */
bool demangle_microsoft_name(const char *name, struct sentence *plain) {
    HMODULE library =
        *name == '?' ? LoadLibraryExA("dbghelp.dll", NULL, LOAD_LIBRARY_SEARCH_SYSTEM32) : NULL;
    __typeof__(UnDecorateSymbolName) *undecorate =
        library
            ? (__typeof__(undecorate))(any_function)GetProcAddress(library, "UnDecorateSymbolName")
            : NULL;
    return undecorate && undecorate(name, plain->text, sizeof plain->text, UNDNAME_NAME_ONLY);
}

/* Long names lie behind the symbols. */
static const char *name_of(const IMAGE_SYMBOL *symbol, const struct image *image, size_t texts,
                           struct arena *arena) {
    if (symbol->N.Name.Short) {
        return arena_format(arena, "%.8s", symbol->N.ShortName);
    }
    size_t offset = texts + symbol->N.Name.Long;
    return arena_format(arena, "%s", holds(image, offset, 1) ? image->start + offset : "");
}

static int compare_addresses(const void *left, const void *right) {
    const struct function_symbol *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

/* Symbols are in the order of the link: the toolchain's start-up code, the user's files, our
 * runtime, and then the toolchain's libraries. */
static const char *library_of(const char *name, bool *is_past_runtime) {
    *is_past_runtime |= text_equal(name, "cd_renew_buffer");
    bool starts_up = text_matches(name, "pre_c_init pre_cpp_init *CRTStartup _CRT_INIT");
    return (starts_up || *is_past_runtime) && !text_starts_with(name, "cd_")
               ? "the compiler's static libraries"
               : NULL;
}

/* A symbol has no size, so each function ends with its section, or where the next begins. */
function_symbol_list read_function_symbols(const char *path, struct arena *arena) {
    function_symbol_list functions = {0};
    struct image image;
    if (!image_read(&image, path, &(struct failure){{0}})) {
        return functions;
    }
    const IMAGE_NT_HEADERS64 *headers = image_headers(&image);
    size_t first = headers->FileHeader.PointerToSymbolTable;
    size_t end = first + headers->FileHeader.NumberOfSymbols * sizeof(IMAGE_SYMBOL);
    bool is_past_runtime = false;
    for (size_t at = first; at < end && holds(&image, at, sizeof(IMAGE_SYMBOL));) {
        const IMAGE_SYMBOL *symbol = (const void *)(image.start + at);
        size_t index = (size_t)symbol->SectionNumber - 1;
        if (ISFCN(symbol->Type) && index < headers->FileHeader.NumberOfSections) {
            const IMAGE_SECTION_HEADER *section = IMAGE_FIRST_SECTION(headers) + index;
            const char *name = name_of(symbol, &image, end, arena);
            *LIST_APPEND(arena, functions) = (struct function_symbol){
                name, headers->OptionalHeader.ImageBase + section->VirtualAddress + symbol->Value,
                section->Misc.VirtualSize - symbol->Value, library_of(name, &is_past_runtime)};
        }
        at += (1 + (size_t)symbol->NumberOfAuxSymbols) * sizeof *symbol;
    }
    free((char *)image.start);
    LIST_SORT(functions, compare_addresses);
    for (size_t i = functions.count; i-- > 1;) {
        const struct function_symbol *next = &functions.items[i];
        struct function_symbol *function = &functions.items[i - 1];
        uint64_t gap = next->address - function->address;
        function->bytes = size_min(function->bytes, gap ? gap : next->bytes);
    }
    size_t kept = 0;
    FOR_EACH(function, functions) {
        functions.items[kept] = *function;
        kept += !text_matches(function->name, "*" NOTES_ENDING);
    }
    functions.count = kept;
    return functions;
}
