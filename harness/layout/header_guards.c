#include "layout/header_guards.h"

#include <ctype.h>
#include <string.h>

/* In these texts, {p} starts a name in lower case and {P} one in upper case. Parameters end in an
 * underscore where a field or a macro of the game's could have their name. */

// clang-format off
#define CHANGED "has changed, so emit this header again\""
#define QUIET_OFFSETOF \
    "#if defined __GNUC__ || defined __clang__\n" \
    "#pragma GCC diagnostic push\n" \
    "#pragma GCC diagnostic ignored \"-Winvalid-offsetof\"\n" \
    "#endif\n"
#define END_QUIET_OFFSETOF \
    "#if defined __GNUC__ || defined __clang__\n" \
    "#pragma GCC diagnostic pop\n" \
    "#endif\n"

static const char own_bytes[] =
    "/* The size of an item without the hole at its end, if a derived class can have fields there. */\n"
    "#ifdef __cplusplus\n"
    "extern \"C++\" {\n"
    QUIET_OFFSETOF
    "template <class Item_, bool = __is_final(Item_)> struct {p}_heir : Item_ { char {p}_next; };\n"
    "template <class Item_> struct {p}_heir<Item_, true> { Item_ item; char {p}_next; };\n"
    "template <class Item_> constexpr size_t {p}_end(Item_ *) { return offsetof({p}_heir<Item_>, {p}_next); }\n"
    END_QUIET_OFFSETOF
    "}\n"
    "#define {p}_own_bytes(item) {p}_end(static_cast<decltype(+(item))>(nullptr))\n"
    "#else\n"
    "#define {p}_own_bytes(item) sizeof *(item)\n"
    "#endif\n\n";

static const char kinds[] =
    "\n\nenum { {P}_OTHER = 1, {P}_BOOL = 2, {P}_SIGNED = 4, {P}_UNSIGNED = 8, {P}_FLOAT = 16,\n"
    "       {P}_INTEGER = {P}_SIGNED | {P}_UNSIGNED, {P}_ENUM = {P}_INTEGER | {P}_OTHER, {P}_ANY = 31 };\n"
    "#define {P}_IS(T, field, offset, bytes, kinds) \\\n"
    "    (offsetof(T, field) == (offset) && (!(bytes) || sizeof(((T *)0)->field) == (bytes)) && \\\n"
    "     ({P}_KIND(T, field) & (kinds)) != 0)\n";

static const char kind_in_cpp[] =
    "extern \"C++\" {\n"
    QUIET_OFFSETOF
    "template <class Field_, class Number_ = typename std::decay<typename std::remove_extent<\n"
    "                           typename std::remove_reference<Field_>::type>::type>::type>\n"
    "constexpr int {p}_kind() {\n"
    "    return std::is_same<Number_, bool>::value ? {P}_BOOL | {P}_UNSIGNED\n"
    "           : std::is_same<Number_, char>::value ? {P}_INTEGER\n"
    "           : std::is_floating_point<Number_>::value ? {P}_FLOAT\n"
    "           : std::is_signed<Number_>::value ? {P}_SIGNED\n"
    "           : std::is_unsigned<Number_>::value ? {P}_UNSIGNED\n"
    "           : {P}_OTHER;\n"
    "}\n"
    "#define {P}_KIND(T, field) {p}_kind<decltype(((T *)0)->field)>()\n";

static const char kind_in_c[] =
    "#define {P}_AS(N, kind) const N *: kind, const N (*)[]: kind\n"
    "#define {P}_KIND(T, field) _Generic(&((const T *)0)->field, \\\n"
    "    {P}_AS(_Bool, {P}_BOOL | {P}_UNSIGNED), {P}_AS(char, {P}_INTEGER), \\\n"
    "    {P}_AS(float, {P}_FLOAT), {P}_AS(double, {P}_FLOAT), \\\n"
    "    {P}_AS(signed char, {P}_SIGNED), {P}_AS(unsigned char, {P}_UNSIGNED), \\\n"
    "    {P}_AS(short, {P}_SIGNED), {P}_AS(unsigned short, {P}_UNSIGNED), \\\n"
    "    {P}_AS(int, {P}_SIGNED), {P}_AS(unsigned, {P}_UNSIGNED), \\\n"
    "    {P}_AS(long, {P}_SIGNED), {P}_AS(unsigned long, {P}_UNSIGNED), \\\n"
    "    {P}_AS(long long, {P}_SIGNED), {P}_AS(unsigned long long, {P}_UNSIGNED), \\\n"
    "    default: {P}_OTHER)\n"
    "#define {P}_CHECK(T, n, field, ...) \\\n"
    "    _Static_assert({P}_IS(T, field, __VA_ARGS__), #field \" " CHANGED ");\n"
    "#define {P}_CHECKS(T) \\\n"
    "    _Static_assert(sizeof(T) == {bytes}, \"the struct " CHANGED "); {P}_FIELDS({P}_CHECK, T)\n";

/* The header includes the struct, and so checks it at once. */
static const char included_in_cpp[] =
    "namespace {\n"
    "typedef {struct} {p}_item;\n"
    "static_assert(sizeof({p}_item) == {bytes}, \"the struct " CHANGED ");\n"
    "template <int, bool same_> struct {p}_check { static_assert(same_, \"a field " CHANGED "); };\n"
    "/* An explicit instantiation may name private fields. */\n"
    "#define {P}_CHECK(T, n, ...) template struct {p}_check<n, {P}_IS(T, __VA_ARGS__)>;\n"
    "{P}_FIELDS({P}_CHECK, {p}_item)\n"
    "}\n"
    END_QUIET_OFFSETOF
    "}\n";

static const char included_in_c[] = "{P}_CHECKS({struct})\n";

/* It meets the struct only where the game calls store or load. */
static const char passed_in_cpp[] =
    "/* A class may have the field in private. */\n"
    "#define {P}_TEST(T, n, ...) \\\n"
    "    template <class T, bool same_ = {P}_IS(T, __VA_ARGS__)> \\\n"
    "    constexpr bool {p}_has_##n(int) { return same_; } \\\n"
    "    template <class T> constexpr bool {p}_has_##n(...) { return !__is_aggregate(T); }\n"
    "#define {P}_CHECK(T, n, field, ...) static_assert({p}_has_##n<T>(0), #field \" " CHANGED ");\n"
    "{P}_FIELDS({P}_TEST, Item_)\n"
    "template <class Item_> static inline Item_ *{p}_checked(Item_ *item) {\n"
    "    static_assert(sizeof(Item_) == {bytes}, \"the struct " CHANGED ");\n"
    "    static_assert(std::is_trivially_destructible<Item_>::value && !std::is_polymorphic<Item_>::value,\n"
    "                  \"store and load copy plain bytes, which would break this struct; copy by field\");\n"
    "    {P}_FIELDS({P}_CHECK, Item_)\n"
    "    return item;\n"
    "}\n"
    END_QUIET_OFFSETOF
    "}\n"
    "#define {P}_CHECKED(item) {p}_checked(item)\n";

static const char passed_in_c[] =
    "#define {P}_CHECKED(item) ((void)sizeof(struct { {P}_CHECKS(__typeof__(*(item))) char c; }), (item))\n";

static const char checked_calls[] =
    "#define {p}_store(layout, i, ...) {p}_store(layout, i, {P}_CHECKED((__VA_ARGS__)))\n"
    "#define {p}_load(layout, i, ...) {p}_load(layout, i, {P}_CHECKED((__VA_ARGS__)){own bytes})\n";
// clang-format on

static struct item_field *make_hole(const struct item *item, size_t offset, size_t bytes,
                                    struct arena *arena) {
    static const struct debug_type byte = {DEBUG_UNSIGNED, .bytes = 1, .alignment = 1};
    struct debug_type type = {DEBUG_ARRAY, .bytes = bytes, .alignment = 1, .target = &byte,
                              .length = bytes};
    const char *name = arena_format(arena, "at_%zu", offset);
    struct item_field hole = {name,
                              name,
                              name,
                              arena_copy(arena, &type, sizeof type),
                              offset,
                              bytes,
                              .alignment = 1,
                              .is_private = true,
                              .parent = (struct item_field *)&item->root};
    return arena_copy(arena, &hole, sizeof hole);
}

void keep_holes(struct storage_writer *writer) {
    struct arena *arena = writer->types.arena;
    size_t size = writer->item->root.bytes;
    struct item_layout *layout = arena_copy(arena, writer->layout, sizeof *layout);
    LIST_RESET(layout->arrays);
    bool *is_kept = arena_allocate(arena, size, sizeof *is_kept);
    text_list names = {0};
    FOR_EACH(array, writer->layout->arrays) {
        *LIST_APPEND(arena, layout->arrays) = *array;
        add_if_new(arena, &names, array->name);
        FOR_EACH(placed, array->fields) {
            memset(is_kept + placed->field->offset, true, placed->field->bytes);
        }
    }
    struct layout_array holes = {claim_identifier("holes", &names, arena), .lanes = 1};
    for (size_t start = 0, end = 0; start < size; start = ++end) {
        while (end < size && !is_kept[end]) {
            end++;
        }
        if (end > start) {
            const struct item_field *hole = make_hole(writer->item, start, end - start, arena);
            *LIST_APPEND(arena, holes.fields) = (struct placed_field){hole, holes.bytes};
            holes.bytes += hole->bytes;
            bool may_be_cpp = writer->types.cpp_struct || !included_struct(writer);
            writer->tail = end == size && may_be_cpp ? hole : NULL;
        }
    }
    if (holes.bytes > 0) {
        *LIST_APPEND(arena, layout->arrays) = holes;
        writer->holes = &layout->arrays.items[layout->arrays.count - 1];
        writer->layout = layout;
    }
}

struct guard_writer {
    struct code *code;
    const struct storage_writer *storage;
    const char *macros;
    size_t fields;
};

static void write_text(const struct guard_writer *writer, const char *text) {
    const struct storage_writer *storage = writer->storage;
    const char *prefix = storage->types.prefix;
    struct word bytes = format_word("%zu", storage->item->root.bytes);
    const struct placeholder values[] = {
        {"{p}", prefix},
        {"{P}", writer->macros},
        {"{bytes}", bytes.text},
        {"{struct}", included_struct(storage)},
        {"{own bytes}",
         storage->tail ? arena_format(storage->types.arena, ", %s_own_bytes((__VA_ARGS__))", prefix)
                       : ""},
    };
    while (*text) {
        const struct placeholder *found = values;
        while (found < values + COUNT_OF(values) && !text_starts_with(text, found->name)) {
            found++;
        }
        bool is_plain = found == values + COUNT_OF(values);
        write_code(writer->code, "%.*s", is_plain ? 1 : (int)strlen(found->value),
                   is_plain ? text : found->value);
        text += is_plain ? 1 : strlen(found->name);
    }
}

void write_own_bytes(struct code *code, const struct storage_writer *writer) {
    write_text(&(struct guard_writer){code, writer}, writer->tail ? own_bytes : "");
}

static bool is_array(const struct debug_type *type) {
    return bare_type(type)->kind == DEBUG_ARRAY && !bare_type(type)->is_vector;
}

/* Of a number, or of an array's elements. */
static const char *kind_of(const struct debug_type *type) {
    for (bool may_be_array = true; type != bare_type(type) || (may_be_array && is_array(type));
         type = type->target) {
        if (type->kind == DEBUG_QUALIFIED) {
            return "ANY";
        }
        may_be_array &= type->kind != DEBUG_ARRAY;
    }
    switch (type->bytes <= sizeof(uint64_t) ? type->kind : DEBUG_OTHER) {
    case DEBUG_BOOL:
        return "BOOL";
    case DEBUG_SIGNED:
    case DEBUG_UNSIGNED:
        return text_equal(type->name, "char") ? "INTEGER"
               : type->kind == DEBUG_SIGNED   ? "SIGNED"
                                              : "UNSIGNED";
    case DEBUG_FLOAT:
        return type->bytes >= sizeof(float) ? "FLOAT" : "ANY";
    case DEBUG_ENUM:
        return "ENUM";
    case DEBUG_POINTER:
        return "OTHER";
    default:
        return "ANY";
    }
}

static void list_members(struct guard_writer *writer, const struct debug_type *record,
                         const char *path, size_t offset);

static void list_field(struct guard_writer *writer, const struct debug_type *type, const char *path,
                       size_t offset) {
    struct arena *arena = writer->storage->types.arena;
    const struct debug_type *element = is_array(type) ? bare_type(bare_type(type)->target) : NULL;
    /* In a copy of a struct, an array of bytes can stand for anything that starts there. */
    bool is_opaque = !included_struct(writer->storage) && element && element->bytes == 1;
    const char *kind = is_opaque ? "ANY" : kind_of(type);
    /* And its float[3] or integer can stand for a vector, an enum or a pointer. */
    bool may_be_other =
        !included_struct(writer->storage) && (element || !text_equal(kind, "FLOAT"));
    write_code(writer->code, " \\\n    CHECK_(T_, %zu, %s, %zu, %zu, %s_%s%s)", writer->fields++,
               path, offset, is_opaque ? 0 : type->bytes, writer->macros, kind,
               may_be_other ? arena_format(arena, " | %s_OTHER", writer->macros) : "");
    if (!element) {
        list_members(writer, type, arena_format(arena, "%s.", path), offset);
    } else if (!is_opaque && (is_array(element) || element->members.count > 0)) {
        list_field(writer, bare_type(type)->target, arena_format(arena, "%s[0]", path), offset);
    }
}

/* `names` has one name, or one for each of an array's first elements. */
static void list_names(struct guard_writer *writer, const struct debug_type *type,
                       const char *names, size_t offset) {
    char *rest = arena_format(writer->storage->types.arena, "%s", names);
    type = strchr(names, ',') && is_array(type) ? bare_type(type)->target : type;
    for (const char *name; (name = text_split(&rest, ',')); offset += type->bytes) {
        list_field(writer, type, name + strspn(name, " "), offset);
    }
}

static bool can_check(const struct storage_writer *storage, const struct debug_type *record,
                      const struct debug_member *member) {
    const char *name = member->name;
    bool is_reserved = name[0] == '_' && (name[1] == '_' || isupper((unsigned char)name[1]));
    bool is_keyword_elsewhere =
        !text_equal(claim_identifier(name, &(text_list){0}, storage->types.arena), name);
    bool is_ambiguous = false; /* two classes of a hierarchy have it */
    FOR_EACH(other, record->members) {
        is_ambiguous |= other != member && text_equal(other->name, name);
    }
    return !member->bit_width && !is_ambiguous &&
           (!member->is_private || storage->types.cpp_struct) &&
           (!is_keyword_elsewhere || included_struct(storage)) &&
           !(is_reserved && storage->types.is_cpp);
}

static void list_members(struct guard_writer *writer, const struct debug_type *record,
                         const char *path, size_t offset) {
    const struct storage_writer *storage = writer->storage;
    record = bare_type(record);
    FOR_EACH(member, record->members) {
        size_t start = offset + member->bit_offset / 8;
        if (!member->name) {
            list_members(writer, member->type, path, start);
            continue;
        }
        const char *name = arena_format(storage->types.arena, "%s%s", path, member->name);
        FOR_EACH(stand_in, storage->file->stand_ins) {
            name = !*path && !included_struct(storage) && text_equal(stand_in->name, member->name)
                       ? stand_in->field
                       : name;
        }
        if (*name && (!record->is_from_library || !*path) && can_check(storage, record, member)) {
            list_names(writer, member->type, name, start);
        }
    }
}

void write_struct_checks(struct code *code, const struct storage_writer *writer,
                         const char *macros) {
    struct guard_writer guards = {code, writer, macros};
    bool is_included = included_struct(writer);
    write_text(&guards, "/* The rest of this file stops the build if the struct is no longer as it "
                        "was. Each line has a\n"
                        " * number, a field, its offset, its size and its kind of number. */\n"
                        "#define {P}_FIELDS(CHECK_, T_)");
    list_members(&guards, writer->item->root.type, "", 0);
    write_text(&guards, kinds);
    write_text(&guards, "#ifdef __cplusplus\n");
    write_text(&guards, kind_in_cpp);
    write_text(&guards, is_included ? included_in_cpp : passed_in_cpp);
    if (!writer->types.cpp_struct) {
        write_text(&guards, "#else\n");
        write_text(&guards, kind_in_c);
        write_text(&guards, is_included ? included_in_c : passed_in_c);
    }
    write_text(&guards, "#endif\n");
    write_text(&guards, is_included ? "" : checked_calls);
    write_text(&guards, "\n");
}
