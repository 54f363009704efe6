/* The systems of a starter. */
#ifndef HARNESS_LAYOUT_STARTER_SYSTEMS_H
#define HARNESS_LAYOUT_STARTER_SYSTEMS_H

#include "layout/code_text.h"
#include "layout/starter.h"

/* How a system gets at a field of the item `u`. */
struct field_code {
    text_list numbers; /* expressions that can be read and assigned to */
    const char *link;  /* the expression, if the field links the items; or NULL */
};

/* In lower case, and without namespaces or template arguments. */
const char *short_name(const char *name, text_list *taken, struct arena *arena);

/* Whether any system that a starter has follows that field. */
bool is_link(const struct program_model *model, size_t field);

size_t count_model_items(const struct program_model *model);

/* With CD_FILL. */
void write_modelled_systems(struct code *code, const struct program_model *model,
                            const struct field_code *fields, struct arena *arena);

#endif
