#include "elf_symbols.h"

#include "files.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

struct image {
    const char *bytes; /* with a terminator after them, which ends any name */
    size_t size;
};

/* Item `index` of a table, if the file holds it. */
static bool copy_item(struct image image, uint64_t table, uint64_t index, void *item, size_t size) {
    if (table > image.size || index >= (image.size - table) / size) {
        return false;
    }
    memcpy(item, image.bytes + table + index * size, size);
    return true;
}

static bool find_tables(struct image image, Elf64_Shdr *symbols, Elf64_Shdr *names) {
    Elf64_Ehdr header;
    if (!copy_item(image, 0, 0, &header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64) {
        return false;
    }
    for (size_t i = 0;
         i < header.e_shnum && copy_item(image, header.e_shoff, i, symbols, sizeof *symbols); i++) {
        if (symbols->sh_type == SHT_DYNSYM) {
            return copy_item(image, header.e_shoff, symbols->sh_link, names, sizeof *names) &&
                   names->sh_offset <= image.size;
        }
    }
    return false;
}

bool for_each_symbol(const char *path, void (*visit)(void *context, const char *name, bool defined),
                     void *context, struct failure *failure) {
    struct image image = {0};
    char *bytes = file_read(path, &image.size, failure);
    image.bytes = bytes;
    Elf64_Shdr symbols;
    Elf64_Shdr names;
    bool found = bytes && (find_tables(image, &symbols, &names) ||
                           FAIL(failure, "%s is neither C, C++ nor a 64-bit shared library", path));
    Elf64_Sym symbol;
    for (size_t i = 0; found && i < symbols.sh_size / sizeof symbol &&
                       copy_item(image, symbols.sh_offset, i, &symbol, sizeof symbol);
         i++) {
        if (symbol.st_name < image.size - names.sh_offset) {
            visit(context, bytes + names.sh_offset + symbol.st_name, symbol.st_shndx != SHN_UNDEF);
        }
    }
    free(bytes);
    return found;
}
