/* Shows the user a reordering or a split, ready to paste. */
#ifndef HARNESS_LAYOUT_DECLARATION_PAGE_H
#define HARNESS_LAYOUT_DECLARATION_PAGE_H

#include "layout/study.h"

/* Prints nothing for other layouts. */
void print_new_declaration(const struct study *study, const char *variant);

#endif
