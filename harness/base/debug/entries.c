#include "base/debug/entries.h"

#include "base/text.h"

#include <string.h>

bool has_succeeded(struct dwarf_file *file, int result) {
    if (result == DW_DLV_ERROR && file->error) {
        dwarf_dealloc_error(file->debug, file->error);
    }
    file->error = NULL;
    return result == DW_DLV_OK;
}

/* --- The tree. */

static void add_sibling(struct unit *unit, struct entry *parent, Dwarf_Die die) {
    Dwarf_Off offset = 0;
    Dwarf_Half tag = 0;
    SUCCEEDS(unit->file, dwarf_dieoffset, die, &offset);
    SUCCEEDS(unit->file, dwarf_tag, die, &tag);
    *(struct entry *)buffer_append(&unit->file->siblings, sizeof(struct entry)) =
        (struct entry){offset, tag, .parent = parent, .unit = unit, .die = die};
}

static struct entry_list take_siblings(struct dwarf_file *file) {
    size_t bytes = file->siblings.used;
    file->siblings.used = 0;
    return (struct entry_list){bytes ? arena_copy(&file->arena, file->siblings.data, bytes) : NULL,
                               bytes / sizeof(struct entry)};
}

struct entry *first_child(struct entry *parent) {
    if (parent && !parent->has_read_children) {
        struct dwarf_file *file = parent->unit->file;
        Dwarf_Die die = NULL;
        for (bool found = SUCCEEDS(file, dwarf_child, parent->die, &die); found;
             found = SUCCEEDS(file, dwarf_siblingof_b, file->debug, die, true, &die)) {
            add_sibling(parent->unit, parent, die);
        }
        parent->children = take_siblings(file);
        parent->has_read_children = true;
    }
    return parent ? parent->children.items : NULL;
}

struct entry *next_sibling(struct entry *child) {
    struct entry_list siblings = child->parent->children;
    return child + 1 < siblings.items + siblings.count ? child + 1 : NULL;
}

struct entry *find_child(struct entry *parent, int tag) {
    FOR_EACH_CHILD(child, parent) {
        if (child->tag == tag) {
            return child;
        }
    }
    return NULL;
}

/* An entry's descendants lie between it and its next sibling. */
struct entry *entry_at(const struct dwarf_file *file, uint64_t id) {
    struct entry *entry = LAST_UP_TO(file->units, id);
    while (entry && entry->id != id) {
        entry = first_child(entry) ? LAST_UP_TO(entry->children, id) : NULL;
    }
    return entry;
}

static void read_units(struct dwarf_file *file) {
    Dwarf_Half version = 0;
    Dwarf_Die die = NULL;
    while (SUCCEEDS(file, dwarf_next_cu_header_d, file->debug, true, NULL, &version, NULL, NULL,
                    NULL, NULL, NULL, NULL, &(Dwarf_Unsigned){0}, &(Dwarf_Half){0})) {
        if (SUCCEEDS(file, dwarf_siblingof_b, file->debug, NULL, true, &die)) {
            struct unit unit = {file, .version = version};
            add_sibling(arena_copy(&file->arena, &unit, sizeof unit), NULL, die);
        }
    }
    file->units = take_siblings(file);
    FOR_EACH(entry, file->units) {
        entry->unit->entry = entry;
        entry->unit->name = text_or(text_of(entry, DW_AT_name), "?");
        entry->unit->folder = text_or(text_of(entry, DW_AT_comp_dir), ".");
        entry->unit->base_address = address_of(entry, DW_AT_low_pc);
    }
}

struct dwarf_file *open_dwarf_file(const char *path) {
    struct dwarf_file *file = must_allocate(1, sizeof *file);
    /* Or libdwarf spends a quarter of its time on a record of its blocks, to free them for us. */
    dwarf_set_de_alloc_flag(false);
    if (has_succeeded(file, dwarf_init_path(path, NULL, 0, DW_GROUPNUMBER_ANY, NULL, NULL,
                                            &file->debug, &file->error))) {
        read_units(file);
    }
    if (file->units.count == 0) {
        close_dwarf_file(file);
        return NULL;
    }
    return file;
}

static void release_entries(struct entry_list entries) {
    FOR_EACH(entry, entries) {
        release_entries(entry->children);
        dwarf_dealloc_die(entry->die);
    }
}

void close_dwarf_file(struct dwarf_file *file) {
    release_entries(file->units);
    if (file->debug) {
        dwarf_finish(file->debug);
    }
    buffer_free(&file->siblings);
    arena_free(&file->arena);
    free(file);
}

/* --- Attributes. */

/* All zero if the entry lacks it. */
struct attribute {
    struct dwarf_file *file;
    Dwarf_Attribute handle;
    Dwarf_Half form;
};

static void release_attribute(struct attribute *attribute) {
    if (attribute->handle) {
        dwarf_dealloc_attribute(attribute->handle);
    }
}

#define SCOPED __attribute__((cleanup(release_attribute)))
#define READS(attribute, function, ...)                                                            \
    ((attribute).handle && SUCCEEDS((attribute).file, function, (attribute).handle, __VA_ARGS__))

static struct attribute attribute_of(const struct entry *entry, int name) {
    struct attribute found = {0};
    if (entry && SUCCEEDS(entry->unit->file, dwarf_attr, entry->die, name, &found.handle)) {
        found.file = entry->unit->file;
        SUCCEEDS(found.file, dwarf_whatform, found.handle, &found.form);
    }
    return found;
}

bool has_attribute(const struct entry *entry, int name) {
    Dwarf_Bool has = false;
    return entry && SUCCEEDS(entry->unit->file, dwarf_hasattr, entry->die, name, &has) && has;
}

uint64_t number_of(const struct entry *entry, int name) {
    SCOPED struct attribute attribute = attribute_of(entry, name);
    if (attribute.form == DW_FORM_sdata || attribute.form == DW_FORM_implicit_const) {
        Dwarf_Signed number = 0;
        return READS(attribute, dwarf_formsdata, &number) ? (uint64_t)number : 0;
    }
    Dwarf_Unsigned number = 0;
    bool is_read = attribute.form == DW_FORM_sec_offset
                       ? READS(attribute, dwarf_global_formref, &number)
                       : READS(attribute, dwarf_formudata, &number);
    return is_read ? number : 0;
}

uint64_t address_of(const struct entry *entry, int name) {
    SCOPED struct attribute attribute = attribute_of(entry, name);
    Dwarf_Addr address = 0;
    return READS(attribute, dwarf_formaddr, &address) ? address : 0;
}

const char *text_of(const struct entry *entry, int name) {
    SCOPED struct attribute attribute = attribute_of(entry, name);
    char *text = NULL;
    return READS(attribute, dwarf_formstring, &text) ? text : NULL;
}

struct entry *follow(const struct entry *entry, int name) {
    SCOPED struct attribute attribute = attribute_of(entry, name);
    /* The other forms lead to another section or file. */
    bool is_near = attribute.form >= DW_FORM_ref_addr && attribute.form <= DW_FORM_ref_udata;
    Dwarf_Off id = 0;
    return is_near && READS(attribute, dwarf_global_formref, &id) ? entry_at(attribute.file, id)
                                                                  : NULL;
}

struct entry *origin_of(const struct entry *entry) {
    struct entry *origin = follow(entry, DW_AT_abstract_origin);
    return origin ? origin : follow(entry, DW_AT_specification);
}

struct entry *declaration_of(struct entry *entry) {
    struct entry *origin = NULL;
    for (int step = 0; step < CHAIN_LIMIT && (origin = origin_of(entry)); step++) {
        entry = origin;
    }
    return entry;
}

const struct entry *holder_of(const struct entry *entry, int name) {
    for (int step = 0; step < CHAIN_LIMIT && entry && !has_attribute(entry, name); step++) {
        entry = origin_of(entry);
    }
    return entry;
}

const char *name_of(const struct entry *entry) {
    return text_of(holder_of(entry, DW_AT_name), DW_AT_name);
}

struct entry *type_of(const struct entry *entry) {
    return follow(holder_of(entry, DW_AT_type), DW_AT_type);
}

/* --- Addresses. */

/* Clang keeps the addresses of a unit in one table. */
static uint64_t indexed_address(const struct unit *unit, uint64_t index) {
    Dwarf_Addr address = 0;
    return SUCCEEDS(unit->file, dwarf_debug_addr_index_to_addr, unit->entry->die, index, &address)
               ? address
               : 0;
}

struct range_reader {
    const struct unit *unit;
    uint64_t base;
    struct arena *arena;
    range_list ranges;
};

static void add_range(struct range_reader *reader, uint64_t start, uint64_t end) {
    if (!is_discarded(start) && start < end) {
        *LIST_APPEND(reader->arena, reader->ranges) = (struct address_range){start, end};
    }
}

static void read_dwarf4_ranges(struct range_reader *reader, const struct entry *entry) {
    struct dwarf_file *file = reader->unit->file;
    Dwarf_Ranges *items = NULL;
    Dwarf_Signed count = 0;
    if (!SUCCEEDS(file, dwarf_get_ranges_b, file->debug, number_of(entry, DW_AT_ranges), entry->die,
                  &(Dwarf_Off){0}, &items, &count, &(Dwarf_Unsigned){0})) {
        return;
    }
    for (const Dwarf_Ranges *item = items; item < items + count; item++) {
        if (item->dwr_type == DW_RANGES_ADDRESS_SELECTION) {
            reader->base = item->dwr_addr2;
        } else if (item->dwr_type == DW_RANGES_ENTRY) {
            add_range(reader, reader->base + item->dwr_addr1, reader->base + item->dwr_addr2);
        }
    }
    dwarf_dealloc_ranges(file->debug, items, count);
}

static void add_dwarf5_item(struct range_reader *reader, unsigned kind, uint64_t first,
                            uint64_t second) {
    if (kind == DW_RLE_base_addressx || kind == DW_RLE_startx_endx ||
        kind == DW_RLE_startx_length) {
        first = indexed_address(reader->unit, first);
    }
    switch (kind) {
    case DW_RLE_base_address:
    case DW_RLE_base_addressx:
        reader->base = first;
        break;
    case DW_RLE_offset_pair:
        add_range(reader, reader->base + first, reader->base + second);
        break;
    case DW_RLE_start_length:
    case DW_RLE_startx_length:
        add_range(reader, first, first + second);
        break;
    case DW_RLE_start_end:
        add_range(reader, first, second);
        break;
    case DW_RLE_startx_endx:
        add_range(reader, first, indexed_address(reader->unit, second));
        break;
    default:
        break;
    }
}

static void read_dwarf5_ranges(struct range_reader *reader, const struct entry *entry) {
    SCOPED struct attribute list = attribute_of(entry, DW_AT_ranges);
    Dwarf_Rnglists_Head head = NULL;
    Dwarf_Unsigned count = 0, first = 0, second = 0, unused = 0;
    unsigned kind = 0;
    if (!READS(list, dwarf_rnglists_get_rle_head, list.form, number_of(entry, DW_AT_ranges), &head,
               &count, &unused)) {
        return;
    }
    for (size_t i = 0; i < count && SUCCEEDS(list.file, dwarf_get_rnglists_entry_fields_a, head, i,
                                             &(unsigned){0}, &kind, &first, &second,
                                             &(Dwarf_Bool){0}, &unused, &unused);
         i++) {
        add_dwarf5_item(reader, kind, first, second);
    }
    dwarf_dealloc_rnglists_head(head);
}

range_list ranges_of(const struct entry *entry, struct arena *arena) {
    if (!entry) {
        return (range_list){0};
    }
    struct range_reader reader = {entry->unit, entry->unit->base_address, arena};
    Dwarf_Addr end = 0;
    enum Dwarf_Form_Class class = DW_FORM_CLASS_UNKNOWN;
    if (SUCCEEDS(entry->unit->file, dwarf_highpc_b, entry->die, &end, &(Dwarf_Half){0}, &class)) {
        uint64_t start = address_of(entry, DW_AT_low_pc);
        add_range(&reader, start, class == DW_FORM_CLASS_CONSTANT ? start + end : end);
    } else if (has_attribute(entry, DW_AT_ranges)) {
        (entry->unit->version >= 5 ? read_dwarf5_ranges : read_dwarf4_ranges)(&reader, entry);
    }
    return reader.ranges;
}

/* --- Expressions. */

static void read_operations(struct dwarf_expression *expression, Dwarf_Locdesc_c source,
                            size_t count, const struct range_reader *reader) {
    Dwarf_Small code = 0;
    Dwarf_Unsigned first = 0, second = 0, unused = 0;
    for (size_t i = 0; i < count && SUCCEEDS(reader->unit->file, dwarf_get_location_op_value_c,
                                             source, i, &code, &first, &second, &unused, &unused);
         i++) {
        struct dwarf_operation operation = {code, first};
        if (code == DW_OP_addrx || code == DW_OP_GNU_addr_index) {
            operation = (struct dwarf_operation){DW_OP_addr, indexed_address(reader->unit, first)};
        } else if (code == DW_OP_entry_value || code == DW_OP_GNU_entry_value) {
            // NOLINTNEXTLINE(performance-no-int-to-ptr): libdwarf gives the block as a number
            const unsigned char *block = (const unsigned char *)(uintptr_t)second;
            operation = (struct dwarf_operation){DW_OP_entry_value, first == 1 ? *block : 0};
        }
        *LIST_APPEND(reader->arena, expression->operations) = operation;
    }
}

/* A list of locations has the items of a list of ranges, and one more among them. */
static void read_expression(expression_list *expressions, Dwarf_Loc_Head_c head, size_t index,
                            struct range_reader *reader) {
    Dwarf_Small kind = 0, form = 0;
    Dwarf_Unsigned first = 0, second = 0, count = 0, unused = 0;
    Dwarf_Locdesc_c source = NULL;
    if (!SUCCEEDS(reader->unit->file, dwarf_get_locdesc_entry_d, head, index, &kind, &first,
                  &second, &(Dwarf_Bool){0}, &unused, &unused, &count, &source, &form, &unused,
                  &unused)) {
        return;
    }
    reader->ranges.count = 0;
    if (form != DW_LKIND_expression && kind != DW_LLE_default_location) {
        bool is_old_base = form == DW_LKIND_loclist && kind == DW_LLE_base_address;
        add_dwarf5_item(reader, kind - (kind > DW_LLE_default_location),
                        is_old_base ? second : first, second);
    }
    if (form == DW_LKIND_expression || reader->ranges.count > 0) {
        struct dwarf_expression *expression = LIST_APPEND(reader->arena, *expressions);
        expression->range = reader->ranges.count > 0 ? *reader->ranges.items : expression->range;
        read_operations(expression, source, count, reader);
    }
}

expression_list expressions_of(const struct entry *entry, int name, struct arena *arena) {
    SCOPED struct attribute attribute = attribute_of(entry, name);
    expression_list expressions = {0};
    Dwarf_Loc_Head_c head = NULL;
    Dwarf_Unsigned count = 0;
    if (READS(attribute, dwarf_get_loclist_c, &head, &count)) {
        struct range_reader reader = {entry->unit, entry->unit->base_address, arena};
        for (size_t i = 0; i < count; i++) {
            read_expression(&expressions, head, i, &reader);
        }
        dwarf_dealloc_loc_head_c(head);
    }
    return expressions;
}

uint64_t fixed_address_of(const struct entry *variable) {
    SCOPED struct attribute location = attribute_of(variable, DW_AT_location);
    Dwarf_Unsigned size = 0;
    Dwarf_Ptr bytes = NULL;
    /* Most are on the stack, which the first byte tells at far less cost. */
    if (location.form != DW_FORM_exprloc || !READS(location, dwarf_formexprloc, &size, &bytes) ||
        size < 2 || (*(Dwarf_Small *)bytes != DW_OP_addr && *(Dwarf_Small *)bytes != DW_OP_addrx)) {
        return 0;
    }
    struct arena scratch = {0};
    expression_list found = expressions_of(variable, DW_AT_location, &scratch);
    uint64_t address = found.count == 1 && found.items->operations.count == 1
                           ? found.items->operations.items->operand
                           : 0;
    arena_free(&scratch);
    return address;
}
