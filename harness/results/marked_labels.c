#include "results/marked_labels.h"

#include "common/message.h"
#include "common/text.h"

const char *marked_label(const struct entry_result *entry, struct arena *arena) {
    struct message label = {{0}};
    text_append(label.text, sizeof label.text, "%s (unverified)", text_or(entry->label, ""));
    return entry->unverified ? arena_text(arena, label.text) : entry->label;
}

static const char *marked_reference(const struct duel_result *duel, const char *label,
                                    struct arena *arena) {
    const struct entry_result *entry = entry_labelled(duel, label);
    return entry ? marked_label(entry, arena) : label;
}

struct duel_result marked_duel(const struct duel_result *duel, struct arena *arena) {
    struct duel_result marked = *duel;
    LIST_RESET(marked.entries);
    LIST_RESET(marked.contenders);
    FOR_EACH(entry, duel->entries) {
        struct entry_result *copy = LIST_APPEND(arena, marked.entries);
        *copy = *entry;
        copy->label = marked_label(entry, arena);
    }
    FOR_EACH(label, duel->contenders) {
        *LIST_APPEND(arena, marked.contenders) = marked_reference(duel, *label, arena);
    }
    marked.baseline = marked_reference(duel, duel->baseline, arena);
    marked.winner = marked_reference(duel, duel->winner, arena);
    marked.about.plain = marked_reference(duel, duel->about.plain, arena);
    return marked;
}

struct results marked_results(const struct results *results) {
    struct results marked = *results;
    marked.arena = marked.conclusions_arena = (struct arena){0};
    LIST_RESET(marked.duels);
    FOR_EACH(duel, results->duels) {
        *LIST_APPEND(&marked.arena, marked.duels) = *duel;
    }
    mark_labels(&marked);
    return marked;
}

void mark_labels(struct results *results) {
    FOR_EACH(duel, results->duels) {
        *duel = marked_duel(duel, &results->arena);
    }
}
