#include "layout/whole_code.h"

#include "layout/redefinition.h"

static bool constructs(const struct whole_writer *writer) {
    return is_in_cpp(writer->file) && !writer->file->skips_constructor;
}

static bool has_cold_part(const struct whole_writer *writer) {
    return writer->layout->arrays.items->cold_pointer != NULL;
}

static void write_member_load(struct code *code, const struct whole_writer *writer,
                              const struct item_field *field) {
    size_t array = 0;
    find_placed(writer->layout, field, &array);
    const char *owner = array > 0 ? "cd_a->" COLD_POINTER : "cd_a";
    if (!is_bit_field_run(field)) {
        write_code(code, "memcpy(cd_to + %zu, (const void *)%s(%s->%s), %zu);\n", field->offset,
                   is_in_cpp(writer->file) ? "__builtin_addressof" : "&", owner, field->path,
                   field->bytes);
        return;
    }
    FOR_EACH(member, field->type->members) {
        write_code(code, "cd_put_bits(cd_to, %zu, %zu, (uint64_t)%s->%s);\n",
                   8 * field->offset + member->bit_offset, member->bit_width, owner, member->name);
    }
}

/* Into the bytes that the struct had, so that all layouts answer alike. */
static void write_load(struct code *code, const struct whole_writer *writer) {
    const struct item_field *root = &writer->item->root;
    size_t unmoved_bytes = root->bytes;
    write_code(code, "static void cd_layout_load(const struct cd_layout *cd_all, size_t cd_i, void "
                     "*cd_bytes) {\ncd_struct *cd_a = cd_item_of(cd_all, cd_i);\n"
                     "unsigned char *cd_to = (unsigned char *)cd_bytes;\n");
    FOR_EACH(child, root->children) {
        if (writer->layout->kind == LAYOUT_REDEFINED && (*child)->is_movable) {
            unmoved_bytes = size_min(unmoved_bytes, (*child)->offset);
        }
        if ((*child)->offset >= unmoved_bytes && has_value(*child)) {
            write_member_load(code, writer, *child);
        }
    }
    write_code(code, "memcpy(cd_to, (const void *)cd_a, %zu);\n}\n", unmoved_bytes);
}

void write_whole_storage(struct code *code, const struct whole_writer *writer) {
    write_code(
        code,
        "struct cd_layout { struct cd_whole_items whole; };\n"
        "static inline cd_struct *cd_item_of(const struct cd_layout *cd_all, size_t cd_i) {\n"
        "return %s[cd_i];\n}\n"
        "static int cd_layout_create(struct cd_layout *cd_all, size_t cd_count) {\n"
        "return cd_create_whole(&cd_all->whole, cd_count, %d, %s);\n}\n"
        "static void cd_layout_destroy(struct cd_layout *cd_all) {\n",
        writer->is_on_heap ? "cd_all->whole.blocks" : "&cd_all->whole.array", writer->is_on_heap,
        has_cold_part(writer) ? "sizeof *cd_all->whole.array->" COLD_POINTER : "0");
    if (constructs(writer)) {
        write_code(code,
                   "for (size_t cd_i = 0; cd_i < cd_all->whole.count; cd_i++) {\n"
                   "cd_struct *cd_a = cd_item_of(cd_all, cd_i);\n%s}\n",
                   has_cold_part(writer) ? "auto *cd_part = cd_a->" COLD_POINTER
                                           ";\ncd_destruct(cd_a);\ncd_destruct(cd_part);\n"
                                         : "cd_destruct(cd_a);\n");
    }
    write_code(code, "cd_destroy_whole(&cd_all->whole);\n}\n");
    write_load(code, writer);
}

/* A constructor that the statement runs finds the item's cold part. */
static void write_step(struct code *code, const struct whole_writer *writer, const char *name,
                       const char *statement) {
    write_code(code,
               "static void %s(struct cd_layout *cd_all, size_t cd_i) {\n"
               "cd_struct *cd_a = cd_item_of(cd_all, cd_i);\n",
               name);
    if (has_cold_part(writer)) {
        write_code(
            code,
            "cd_next_cold_part = cd_all->whole.cold_parts + cd_i * sizeof *cd_a->" COLD_POINTER
            ";\nmemcpy((void *)&cd_a->" COLD_POINTER ", &cd_next_cold_part, sizeof(void *));\n");
    }
    write_code(code, "%s\n%s}\n", statement,
               has_cold_part(writer) ? "cd_next_cold_part = 0;\n" : "");
}

void write_whole_set_up(struct code *code, const struct whole_writer *writer) {
    write_step(code, writer, "cd_start_item", constructs(writer) ? "cd_construct(cd_a);" : "");
    write_step(code, writer, "cd_fill_item", writer->file->fill_end ? "cd_fill(cd_a, cd_i);" : "");
}
