/* The modules of a running program, and what is at an address in their code. */
#ifndef HARNESS_PROFILE_CODE_MAP_H
#define HARNESS_PROFILE_CODE_MAP_H

#include "base/names.h"
#include "profile/data_types.h"

/* Its addresses are those in its file. */
struct untraced_function {
    uint64_t start, end;
    const char *name; /* NULL if it is start-up code, or part of the tracer */
};

struct traced_module {
    const char *name;
    uint64_t start, end, bias, code_bias;
    FILE *file;                                 /* or NULL */
    LIST_OF(struct untraced_function) untraced; /* by address */
    LIST_OF(uint64_t) outlines;                 /* their addresses in its file, in order */
    struct debug_file *debug;                   /* NULL if it has been stripped */
    double change_time;
};

/* The user's line that an access is charged to. Equal places are one. */
struct code_place {
    const char *function;
    const char *symbol; /* the function that it was inlined into, or else the same */
    const char *path;
    const char *file; /* for results, which name no folder of this machine */
    size_t line;
    bool is_library;
    double built; /* when its module was written */
};

/* One call on the way to an allocator. */
struct allocating_call {
    const struct code_place *place; /* NULL if it is not traced code */
    bool is_site;                   /* and not a library or a function that allocates for others */
    struct data_type *type;         /* or NULL */
};

struct code_map {
    struct arena *arena;
    struct type_table types;
    text_list library_folders;
    const char *current_folder;
    LIST_OF(struct traced_module) modules; /* one that was replaced has no addresses */
    struct hash_map places, files, calls, instructions;
};

/* Code from `library_folders` is treated as that of the standard library is. */
void code_map_start(struct code_map *map, const struct names *library_folders, struct arena *arena);
void code_map_free(struct code_map *map);

/* Replaces any that was at those addresses. */
void add_module(struct code_map *map, const char *path, struct traced_module module);
const struct traced_module *module_at(const struct code_map *map, uint64_t address);

/* As a trace_reader needs it. */
bool read_module_code(const struct code_map *map, uint64_t address, void *bytes, size_t count);
/* NULL in traced code. */
const struct untraced_function *untraced_function_at(const struct traced_module *module,
                                                     uint64_t address);

/* Of the function that has a note at that address, or 0. */
uint64_t outline_before(const struct traced_module *module, uint64_t note);

const struct code_place *place_of_code(struct code_map *map, uint64_t address);
/* Takes a return address. */
const struct allocating_call *allocating_call_at(struct code_map *map, uint64_t address);

#endif
