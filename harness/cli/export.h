/* The formats of `cacheduel export`. Each writes a loaded results file to standard output. */
#ifndef HARNESS_EXPORT_H
#define HARNESS_EXPORT_H

#include <jansson.h>

void export_csv(const json_t *results);
void export_markdown(const json_t *results);
void export_gbench(const json_t *results);

#endif
