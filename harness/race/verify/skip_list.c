#include "race/verify/skip_list.h"

bool skip_list_note_screened(struct skip_list *skip_list, const struct cd_variant *variant) {
    size_t index = index_of_variant(variant);
    FOR_EACH(screened, skip_list->screened) {
        if (*screened == index) {
            return false;
        }
    }
    *LIST_APPEND(&skip_list->arena, skip_list->screened) = index;
    return true;
}

void skip_list_note_slow(struct skip_list *skip_list, const struct cd_variant *variant,
                         const struct trial *trial) {
    *LIST_APPEND(&skip_list->arena, skip_list->slow) =
        (struct slow_variant){variant, trial_family(trial), trial->n};
}

size_t skip_list_slow_at(const struct skip_list *skip_list, const struct cd_variant *variant,
                         const struct trial *trial) {
    uint64_t family = trial_family(trial);
    FOR_EACH(slow, skip_list->slow) {
        if (slow->variant == variant && slow->family == family && slow->n <= trial->n) {
            return slow->n;
        }
    }
    return 0;
}

static const struct broken_variant *find_broken(const struct skip_list *skip_list,
                                                const struct cd_variant *variant) {
    FOR_EACH(broken, skip_list->broken) {
        if (broken->variant == variant) {
            return broken;
        }
    }
    return NULL;
}

void skip_list_note_broken(struct skip_list *skip_list, const struct duel *duel) {
    FOR_EACH(entry, duel->entries) {
        const struct entry_result *result = entry->result;
        if (result->status == STATUS_FAILED && !find_broken(skip_list, entry->variant)) {
            *LIST_APPEND(&skip_list->arena, skip_list->broken) = (struct broken_variant){
                entry->variant, result->reason_kind, arena_text(&skip_list->arena, result->reason),
                arena_text(&skip_list->arena, result->reason_with_paths)};
        }
    }
}

void skip_list_drop_broken(const struct skip_list *skip_list, struct duel *duel) {
    FOR_EACH(entry, duel->entries) {
        const struct broken_variant *broken = find_broken(skip_list, entry->variant);
        if (broken && entry_is_ok(entry->result)) {
            entry->result->status = STATUS_FAILED;
            entry->result->reason_kind = broken->kind;
            entry->result->reason = arena_text(&duel->arena, broken->reason);
            entry->result->reason_with_paths = arena_text(&duel->arena, broken->reason_with_paths);
        }
    }
}

void skip_list_free(struct skip_list *skip_list) {
    arena_free(&skip_list->arena);
}
