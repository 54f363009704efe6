/* The systems of a starter. */
#ifndef HARNESS_LAYOUT_STARTER_SYSTEMS_H
#define HARNESS_LAYOUT_STARTER_SYSTEMS_H

#include "layout/code_text.h"
#include "results/program_model.h"

/* How a system gets at a field of the item `u`. */
struct field_code {
    text_list numbers; /* expressions that can be read and assigned to */
    const char *link;  /* the expression, if the field links the items; or NULL */
};

/* In lower case, and without namespaces or template arguments. */
const char *short_name(const char *name, text_list *taken, struct arena *arena);

/* The first of a starter's systems that follows that field, or NULL. */
const struct modelled_system *system_following(const struct program_model *model, size_t field);

size_t count_model_items(const struct program_model *model);

/* With CD_FILL. */
void write_modelled_systems(struct code *code, const struct program_model *model,
                            const struct field_code *fields, struct arena *arena);

#endif
