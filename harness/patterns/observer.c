#include "patterns/observer.h"

#include "base/digest.h"

void observe(struct observer *observer, const struct record_kind *kind, uint64_t key,
             const void *value) {
    if (observer->discards) {
        return;
    }
    observer->digest += digest_bytes(digest_text(key, kind->name), value, kind->size);
    if (kind->tallied) {
        observer->tallied = kind->tallied;
        observer->tally++;
    }
    if (observer->keeps_records) {
        struct record *record = buffer_append(&observer->records, sizeof *record);
        *record = (struct record){kind, key, observer->values.used};
        void *kept = buffer_append(&observer->values, kind->size);
        if (kind->size) {
            memcpy(kept, value, kind->size);
        }
    }
}

void observe_answers(struct observer *observer, const struct answer *answers, size_t count) {
    observer->answers = answers;
    observer->answer_count = count;
    for (const struct answer *answer = answers; answer < answers + count; answer++) {
        if (answer->values.used > 0) {
            observer->digest += digest_bytes(digest_text(answer->type, answer->name.text),
                                             answer->values.data, answer->values.used);
            observer->tally += answer_length(answer);
            observer->tallied = "values";
        }
    }
}

const char *answer_type_name(enum cd_answer_type type) {
    static const char *const names[] = {[CD_BYTES] = "bytes",
                                        [CD_INTEGERS] = "integers",
                                        [CD_FLOATS] = "floats",
                                        [CD_DOUBLES] = "doubles"};
    return names[type];
}

void observer_free(struct observer *observer) {
    buffer_free(&observer->records);
    buffer_free(&observer->values);
}
