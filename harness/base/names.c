#include "base/names.h"

#include "base/storage.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_COMPARED = 63 };

static size_t index_of(const struct choices *choices, const char *name) {
    size_t index = 0;
    while (index < choices->count && !text_equal(choices->names[index], name)) {
        index++;
    }
    return index;
}

void choices_add(struct choices *choices, const char *name) {
    if (index_of(choices, name) == choices->count && choices->count < COUNT_OF(choices->names)) {
        choices->names[choices->count++] = name;
    }
}

/* Levenshtein distance, ignoring case. */
static size_t edit_distance(const char *a, const char *b) {
    size_t length = size_min(strlen(b), LONGEST_COMPARED);
    size_t row[LONGEST_COMPARED + 1];
    for (size_t j = 0; j <= length; j++) {
        row[j] = j;
    }
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced =
                diagonal + (tolower((unsigned char)*a) != tolower((unsigned char)b[j - 1]));
            diagonal = row[j];
            row[j] = size_min(replaced, size_min(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

static const char *nearest(const struct choices *choices, const char *given) {
    const char *best = NULL;
    size_t least = size_min(strlen(given) / 3 + 2, strlen(given));
    for (size_t i = 0; i < choices->count; i++) {
        const char *name = choices->names[i];
        bool abbreviated = strlen(given) >= 3 && strncmp(name, given, strlen(given)) == 0;
        size_t distance = abbreviated ? 1 : edit_distance(given, name);
        if (distance < least) {
            least = distance;
            best = name;
        }
    }
    return best;
}

bool choose(const struct choices *choices, const char *what, const char *given, size_t *index,
            struct failure *failure) {
    size_t found = index_of(choices, given);
    if (found < choices->count) {
        if (index) {
            *index = found;
        }
        return true;
    }
    const char *guess = nearest(choices, given);
    if (guess) {
        describe_failure(failure, "unknown %s '%.80s'; did you mean '%s'?", what, given, guess);
    } else {
        describe_failure(failure, "unknown %s '%.80s'.", what, given);
    }
    for (size_t i = 0; i < choices->count; i++) {
        SAY(failure, "%s%s", i == 0 ? " Choose from: " : ", ", choices->names[i]);
    }
    return false;
}
