#include "ledger.h"

struct slow_note {
    const struct cd_variant *variant;
    uint64_t family;
    size_t n;
};

struct broken_note {
    const struct cd_variant *variant;
    struct failure reason;
};

bool ledger_meet(struct ledger *ledger, const struct cd_variant *variant) {
    const size_t size = sizeof(const struct cd_variant *);
    const struct cd_variant **met = ledger->met.data;
    for (size_t i = 0; i < ledger->met.used / size; i++) {
        if (met[i] == variant) {
            return false;
        }
    }
    memcpy(buffer_append(&ledger->met, size), &variant, size);
    return true;
}

void ledger_note_slow(struct ledger *ledger, const struct cd_variant *variant,
                      const struct trial *trial) {
    struct slow_note *note = buffer_append(&ledger->slow, sizeof *note);
    *note = (struct slow_note){variant, trial_family(trial), trial->n};
}

size_t ledger_slow_at(const struct ledger *ledger, const struct cd_variant *variant,
                      const struct trial *trial) {
    const struct slow_note *notes = ledger->slow.data;
    uint64_t family = trial_family(trial);
    for (size_t i = 0; i < ledger->slow.used / sizeof *notes; i++) {
        if (notes[i].variant == variant && notes[i].family == family && notes[i].n <= trial->n) {
            return notes[i].n;
        }
    }
    return 0;
}

static const struct broken_note *find_broken(const struct ledger *ledger,
                                             const struct cd_variant *variant) {
    const struct broken_note *notes = ledger->broken.data;
    for (size_t i = 0; i < ledger->broken.used / sizeof *notes; i++) {
        if (notes[i].variant == variant) {
            return &notes[i];
        }
    }
    return NULL;
}

void ledger_note_broken(struct ledger *ledger, const struct duel *duel) {
    for (const struct entry *entry = duel->entries; entry < duel->entries + duel->count; entry++) {
        if (entry->status == STATUS_FAILED && !find_broken(ledger, entry->variant)) {
            struct broken_note *note = buffer_append(&ledger->broken, sizeof *note);
            *note = (struct broken_note){entry->variant, entry->reason};
        }
    }
}

void ledger_drop_broken(const struct ledger *ledger, struct duel *duel) {
    for (struct entry *entry = duel->entries; entry < duel->entries + duel->count; entry++) {
        const struct broken_note *note = find_broken(ledger, entry->variant);
        if (note && entry->status == STATUS_OK) {
            entry_drop(entry, STATUS_FAILED, "%s", note->reason.message);
        }
    }
}

void ledger_free(struct ledger *ledger) {
    buffer_free(&ledger->met);
    buffer_free(&ledger->slow);
    buffer_free(&ledger->broken);
}
