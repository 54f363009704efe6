/* What a run has learned about variants, so that it does not wait for the same lesson twice. */
#ifndef HARNESS_LEDGER_H
#define HARNESS_LEDGER_H

#include "duel.h"

/* Zero is a valid empty ledger. */
struct ledger {
    struct buffer met, slow, broken;
};

/* True the first time for each variant. */
bool ledger_meet(struct ledger *ledger, const struct cd_variant *variant);

void ledger_note_slow(struct ledger *ledger, const struct cd_variant *variant,
                      const struct trial *trial);
/* The size, no larger than this trial's, at which it was too slow with the same settings, or 0. */
size_t ledger_slow_at(const struct ledger *ledger, const struct cd_variant *variant,
                      const struct trial *trial);

/* The failed entries of this duel fail in all later ones. */
void ledger_note_broken(struct ledger *ledger, const struct duel *duel);
void ledger_drop_broken(const struct ledger *ledger, struct duel *duel);

void ledger_free(struct ledger *ledger);

#endif
