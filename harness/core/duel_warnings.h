/* What limits the worth of one duel's figures. */
#ifndef HARNESS_DUEL_WARNINGS_H
#define HARNESS_DUEL_WARNINGS_H

#include "duel.h"
#include "json_values.h"

json_t *duel_warnings_to_json(const struct duel *duel);

#endif
