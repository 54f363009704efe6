/* What a run has learned about variants, so that it does not wait for the same lesson twice. */
#ifndef HARNESS_RACE_VERIFY_SKIP_LIST_H
#define HARNESS_RACE_VERIFY_SKIP_LIST_H

#include "race/duel.h"

struct slow_variant {
    const struct cd_variant *variant;
    uint64_t family; /* see trial_family */
    size_t n;
};

struct broken_variant {
    const struct cd_variant *variant;
    enum reason_kind kind;
    const char *reason, *reason_with_paths;
};

/* Zero is valid and empty. */
struct skip_list {
    index_list screened; /* by their places in the catalog */
    LIST_OF(struct slow_variant) slow;
    LIST_OF(struct broken_variant) broken;
    struct arena arena;
};

/* Returns whether it is new to the list. */
bool skip_list_note_screened(struct skip_list *skip_list, const struct cd_variant *variant);

void skip_list_note_slow(struct skip_list *skip_list, const struct cd_variant *variant,
                         const struct trial *trial);
/* The size, no larger than this trial's, at which it was too slow with the same settings, or 0. */
size_t skip_list_slow_at(const struct skip_list *skip_list, const struct cd_variant *variant,
                         const struct trial *trial);

/* The failed entries of this duel fail in all later ones. */
void skip_list_note_broken(struct skip_list *skip_list, const struct duel *duel);
void skip_list_drop_broken(const struct skip_list *skip_list, struct duel *duel);

void skip_list_free(struct skip_list *skip_list);

#endif
