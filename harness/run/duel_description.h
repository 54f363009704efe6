/* What results say of a trial and of a variant before anything is played. */
#ifndef HARNESS_RUN_DUEL_DESCRIPTION_H
#define HARNESS_RUN_DUEL_DESCRIPTION_H

#include "catalog/catalog.h"
#include "results/results.h"

struct duel_result describe_trial(const struct trial *trial, struct arena *arena);
struct entry_result describe_variant(const struct cd_variant *variant, const char *label,
                                     struct arena *arena);

struct setting_value describe_value(const struct parameter *parameter, double value);

/* Gives the duels of an older file what the catalog says of their patterns and variants. */
void complete_descriptions(struct results *results);

#endif
