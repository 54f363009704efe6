/* libdwarf, with the interface of version 2 also where it is Debian 12's 20210528. */
#ifndef HARNESS_BASE_DEBUG_LIBDWARF_VERSIONS_H
#define HARNESS_BASE_DEBUG_LIBDWARF_VERSIONS_H

#if __has_include(<libdwarf.h>)
#include <dwarf.h>
#include <libdwarf.h>
#else
#include <libdwarf/dwarf.h>
#include <libdwarf/libdwarf.h>
#endif

#ifndef DW_LIBDWARF_VERSION
#define dwarf_init_path(path, found, size, group, handler, context, debug, error)                  \
    dwarf_init_path(path, found, size, DW_DLC_READ, group, handler, context, debug, NULL, 0, NULL, \
                    error)
#define dwarf_finish(debug) dwarf_finish(debug, &(Dwarf_Error){NULL})
#define dwarf_dealloc_ranges dwarf_ranges_dealloc
#define dwarf_dealloc_loc_head_c dwarf_loc_head_c_dealloc
/* In DWARF 5, until a sequence of lines names a file, it reports file 0 where file 1 is meant. */
#define MISREADS_DEFAULT_FILE true
#else
#define MISREADS_DEFAULT_FILE false
#endif

#endif
