#include "results/marked_labels.h"

#include "common/message.h"
#include "common/text.h"

const char *marked_label(const struct entry_result *entry, struct arena *arena) {
    struct message label = {{0}};
    text_append(label.text, sizeof label.text, "%s (unverified)", text_or(entry->label, ""));
    return entry->unverified ? arena_text(arena, label.text) : entry->label;
}

struct duel_result marked_duel(const struct duel_result *duel, struct arena *arena) {
    struct duel_result marked = *duel;
    LIST_RESET(marked.entries);
    FOR_EACH(entry, duel->entries) {
        struct entry_result *copy = LIST_APPEND(arena, marked.entries);
        *copy = *entry;
        copy->label = marked_label(entry, arena);
        marked.baseline = entry->is_baseline ? copy->label : marked.baseline;
    }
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
