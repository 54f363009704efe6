/* Types, and the global variables of one source file, from debug information. */
#ifndef HARNESS_BASE_DEBUG_DEBUG_TYPES_H
#define HARNESS_BASE_DEBUG_DEBUG_TYPES_H

#include "base/debug/debug_file.h"

enum debug_kind {
    DEBUG_VOID,
    DEBUG_SIGNED,
    DEBUG_UNSIGNED,
    DEBUG_BOOL,
    DEBUG_FLOAT,
    DEBUG_ENUM,
    DEBUG_POINTER,
    DEBUG_REFERENCE,
    DEBUG_ARRAY,
    DEBUG_STRUCT,
    DEBUG_UNION,
    DEBUG_FUNCTION,
    DEBUG_TYPEDEF,
    DEBUG_CONST,
    DEBUG_QUALIFIED, /* volatile, restrict or _Atomic */
    DEBUG_OTHER,
};

struct debug_member {
    const char *name; /* NULL for an anonymous union */
    const struct debug_type *type;
    size_t bit_offset;
    size_t bit_width; /* 0 unless it is a bit-field */
    size_t alignment; /* 0 unless it was asked for */
    bool is_private;  /* or protected, or of such a base class */
};

struct debug_base {
    const struct debug_type *type;
    size_t offset; /* of a virtual base: in an object that is not itself a base */
    bool is_virtual;
};

/* A struct's members include those of its base classes and of its anonymous structs, by offset.
 * A struct that is only pointed to has none. Those of a function are its parameters. */
struct debug_type {
    enum debug_kind kind;
    debug_id id;
    struct entry *entry;   /* for as long as its file is open */
    const char *name;      /* or NULL */
    const char *full_name; /* with its namespaces and classes; of a C struct, its typedef */
    bool is_from_library;
    bool is_from_main_file;  /* and not from a header */
    bool is_private;         /* or protected, within a class */
    bool is_nested;          /* defined inside a struct, so that C and C++ call it differently */
    size_t file, line;       /* of its definition; the file is only a number */
    size_t bytes, alignment; /* the alignment of a packed struct is a guess */
    const struct debug_type *target; /* of a pointer, array, typedef, qualifier, enum or function */
    size_t length;                   /* of an array */
    bool is_vector;                  /* an array that is a SIMD type */
    LIST_OF(struct debug_member) members;
    LIST_OF(struct debug_base) bases; /* with their own */
    size_t own_bytes;                 /* before its virtual bases, or SIZE_MAX */
    const struct debug_type *stored;  /* if it is the raw storage in a node of libstdc++ */
    bool has_virtuals, has_destructor, is_variadic;
};

struct debug_variable {
    const char *name; /* with its namespaces */
    const struct debug_type *type;
};

typedef LIST_OF(struct debug_variable) debug_variable_list;

/* Of the source file in the library that has a variable called `marker`: the variables outside
 * functions that are declared in the file itself, or whose names start as `prefix` does. The marker
 * is a pointer, and gets the type that it points to. */
bool read_debug_variables(const char *library, const char *marker, const char *prefix,
                          debug_variable_list *variables, struct arena *arena,
                          struct failure *failure);

/* NULL if there is none. It lasts as long as the file. */
const struct debug_type *read_debug_type(const struct debug_file *file, debug_id type);
/* With its members. NULL unless the type is a pointer or a reference to data. */
const struct debug_type *read_pointee(const struct debug_file *file, const struct debug_type *type);

/* Without typedefs and qualifiers. */
const struct debug_type *bare_type(const struct debug_type *type);

/* Whether it, or its elements, are const. */
bool is_const_type(const struct debug_type *type);

/* "struct ", "union ", "enum " or nothing. */
const char *keyword_of(const struct debug_type *type);
/* For a reader, as the source has it. */
const char *type_title(const struct debug_type *type, bool is_cpp, struct arena *arena);

#endif
