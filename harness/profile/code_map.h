/* The modules of a running program, and what is at an address in their code. */
#ifndef HARNESS_PROFILE_CODE_MAP_H
#define HARNESS_PROFILE_CODE_MAP_H

#include "base/names.h"
#include "base/outline_format.h"
#include "profile/data_types.h"

/* Its addresses are those in its file. */
struct untraced_function {
    uint64_t start, end;
    const char *name;    /* NULL if it is start-up code, part of the tracer, or of a library */
    const char *library; /* or NULL */
};

/* Its addresses are those in its file. */
struct traced_function {
    uint64_t start; /* of its first instruction that has an effect */
    uint64_t outline;
    bool is_coroutine, has_read_loops;
};

struct traced_module {
    const char *name;
    uint64_t start, end, bias, code_bias;
    FILE *file;                                 /* or NULL */
    LIST_OF(struct untraced_function) untraced; /* by address */
    LIST_OF(struct traced_function) traced;     /* the same */
    struct debug_file *debug;                   /* NULL if it has been stripped */
    double change_time;
};

/* A line of a function. Equal places are one. */
struct code_place {
    const char *function;
    const char *symbol; /* the function that it was inlined into, or else the same */
    const char *path;
    const char *file; /* for results, which name no folder of this machine */
    size_t line;
    bool is_library;
    double built; /* when its module was written */
};

/* The line of an instruction, and those into which it was inlined. A library's inlined lines are
 * left out. Equal chains are one. */
struct inline_chain {
    const struct code_place *place;
    const struct inline_chain *outer; /* or NULL */
    const struct code_place *blamed;  /* the one that walks the data, and not its helper */
    const struct traced_function *function;
    /* In a coroutine, which may have been resumed within a zone: the key_of_line of its CD_ZONE. */
    uint64_t zone_line;
};

static inline uint64_t key_of_line(const char *path, size_t line) {
    return digest_word(digest_text(0, path), line);
}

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
    struct hash_map places, files, calls, instructions, chains, frames, loops, file_names;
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

/* Takes an address in its original, and not in its twin. NULL if it is before all. */
struct traced_function *traced_function_at(const struct traced_module *module, uint64_t address);

struct effects {
    struct effect *items; /* which the caller frees */
    size_t count;         /* 0 if it cannot be read */
};

struct effects read_outline(const struct traced_module *module,
                            const struct traced_function *function);

const struct inline_chain *chain_of_code(struct code_map *map, uint64_t address);
/* Takes the address of the note of a call's mark. */
const struct inline_chain *chain_of_call(struct code_map *map, uint64_t note);
/* Takes a return address. */
const struct allocating_call *allocating_call_at(struct code_map *map, uint64_t address);

#endif
