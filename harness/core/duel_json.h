/* A judged duel as it stands in a results file. */
#ifndef HARNESS_DUEL_JSON_H
#define HARNESS_DUEL_JSON_H

#include "duel.h"
#include "json_values.h"

/* `command` is the one that played it: run or analyze. */
json_t *duel_to_json(const struct duel *duel, const struct rig *rig, const char *command);

json_t *parameter_to_json(const struct parameter *parameter, double value);
json_t *choices_to_json(const struct parameter *parameter);

#endif
