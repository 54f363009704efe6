/* Within platform/: reads single entries of debug information. */
#ifndef HARNESS_PLATFORM_DEBUG_ENTRIES_H
#define HARNESS_PLATFORM_DEBUG_ENTRIES_H

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdbool.h>

#define FOR_EACH_CHILD(child, parent)                                                              \
    for (int end_ = dwarf_child(parent, &(child)); end_ == 0;                                      \
         end_ = dwarf_siblingof(&(child), &(child)))

/* 0 if the entry itself lacks it. */
size_t number_of(Dwarf_Die *die, unsigned attribute);
/* To the entry that an attribute names, also one of the entry's declaration. */
bool follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target);
bool find_child(Dwarf_Die *die, int tag, Dwarf_Die *child);
/* Of a definition or an inlined copy; otherwise the entry itself. */
Dwarf_Die declaration_of(Dwarf_Die die);
/* For DW_AT_decl_file and DW_AT_call_file. "?" if it names none. */
const char *file_named_by(Dwarf_Die *die, unsigned attribute);

#endif
