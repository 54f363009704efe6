#include "input/columns.h"

#include "common/storage.h"
#include "common/text.h"

#include <string.h>

enum { LISTED_HEADINGS = 16 };

static size_t wished_place(struct cell wish) {
    bool negative = false;
    uint64_t number = 0;
    return wish.text && cell_to_whole(wish, &negative, &number) && !negative && number > 0
               ? (size_t)number - 1
               : NO_COLUMN;
}

/* For a wish such as y=z, the axis that it names; otherwise ROLE_COUNT. */
static enum role wished_axis(struct cell wish) {
    enum role axis = ROLE_X;
    while (axis < ROLE_COUNT &&
           !(wish.text && headings_are_alike(wish, (struct cell){role_names[axis], 1}))) {
        axis++;
    }
    return axis;
}

/* 0 if the heading does not name the role, and more the better it does. */
static int aptness(struct cell heading, enum role role, const struct column_wishes *wishes) {
    struct cell wish = wishes->of[role];
    if (!wish.text || wished_place(wish) != NO_COLUMN) {
        return (int)heading_fit(heading, role);
    }
    if (heading.length == wish.length && !memcmp(heading.text, wish.text, wish.length)) {
        return FIT_USUAL + 2;
    }
    if (headings_are_alike(heading, wish)) {
        return FIT_USUAL + 1;
    }
    return wished_axis(wish) < ROLE_COUNT ? (int)heading_fit(heading, wished_axis(wish)) : 0;
}

struct message columns_option(const struct column_wishes *wishes, const size_t chosen[ROLE_COUNT]) {
    char value[MESSAGE_SIZE] = "";
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        struct cell wish = wishes->of[role];
        const char *comma = *value ? "," : "";
        if (chosen && chosen[role] != NO_COLUMN) {
            text_append(value, sizeof value, "%s%s=%zu", comma, role_names[role], chosen[role] + 1);
        } else if (wish.text) {
            text_append(value, sizeof value, "%s%s=%.*s", comma, role_names[role], (int)wish.length,
                        wish.text);
        }
    }
    struct message option = {"--columns"};
    text_append_argument(option.text, sizeof option.text, value);
    return option;
}

bool column_wishes_parse(struct column_wishes *wishes, const char *text, struct failure *failure) {
    *wishes = (struct column_wishes){0};
    while (text) {
        size_t length = strcspn(text, ",");
        size_t key = strcspn(text, "=,");
        size_t role = 0;
        while (role < ROLE_COUNT &&
               (key != strlen(role_names[role]) || strncmp(text, role_names[role], key) != 0)) {
            role++;
        }
        if (role == ROLE_COUNT || key + 1 >= length || wishes->of[role].text) {
            return FAIL(failure, "--columns gives frame, id, x, y or z a heading or a number, each "
                                 "once, as in --columns frame=tick,id=player,x=3,y=4");
        }
        wishes->of[role] = (struct cell){text + key + 1, length - key - 1};
        text = text[length] ? text + length + 1 : NULL;
    }
    return true;
}

size_t count_headings(const struct cells *row, const struct column_wishes *wishes) {
    size_t named = 0;
    size_t rare = 0;
    for (enum role role = 0; role < ROLE_Z; role++) {
        int best = FIT_NONE;
        for (size_t i = 0; best <= FIT_RARE && i < size_min(row->count, CELL_LIMIT); i++) {
            int apt = aptness(row->at[i], role, wishes);
            best = apt > best ? apt : best;
        }
        named += best > FIT_NONE;
        rare += best == FIT_RARE;
    }
    return named == ROLE_Z ? named : named - rare;
}

static bool is_taken(const size_t columns[ROLE_COUNT], size_t column) {
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        if (columns[role] == column) {
            return true;
        }
    }
    return false;
}

static void clear_columns(size_t columns[ROLE_COUNT]) {
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        columns[role] = NO_COLUMN;
    }
}

/* Gives the role the free column that suits it best, if any does. Returns another that suits it as
 * well. */
static size_t find_heading(size_t columns[ROLE_COUNT], enum role role, const struct cells *header,
                           const struct column_wishes *wishes) {
    size_t best = NO_COLUMN;
    size_t rival = NO_COLUMN;
    int most = 0;
    for (size_t i = 0; i < header->count; i++) {
        int apt = is_taken(columns, i) ? 0 : aptness(header->at[i], role, wishes);
        if (apt > most) {
            best = i;
            rival = NO_COLUMN;
            most = apt;
        } else if (apt > 0 && apt == most) {
            rival = i;
        }
    }
    columns[role] = best;
    return rival;
}

/* Gives each role that lacks a column the first free one that is not blank, and notes that in
 * `guessed`. False if there are too few. */
static bool guess_the_rest(size_t columns[ROLE_COUNT], size_t guessed[ROLE_COUNT],
                           const struct cells *row, const struct column_wishes *wishes) {
    size_t next = 0;
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        if (columns[role] == NO_COLUMN && (role != ROLE_Z || wishes->of[role].text)) {
            while (next < row->count && (is_taken(columns, next) || row->at[next].length == 0)) {
                next++;
            }
            columns[role] = guessed[role] = next++;
        }
    }
    return next <= row->count;
}

/* Follows the cause in `failure` with an option that settles every doubt, not only the first. */
static bool advise(size_t columns[ROLE_COUNT], size_t guessed[ROLE_COUNT], const struct cells *row,
                   const struct column_wishes *wishes, struct failure *failure) {
    text_append(failure->message, MESSAGE_SIZE, ". The columns are");
    for (size_t i = 0; i < size_min(row->count, LISTED_HEADINGS); i++) {
        text_append(failure->message, MESSAGE_SIZE, "%s %zu '%.*s'", i ? "," : "", i + 1,
                    CELL_TEXT(row->at[i]));
    }
    text_append(failure->message, MESSAGE_SIZE, "%s",
                row->count > LISTED_HEADINGS ? " and more" : "");
    return guess_the_rest(columns, guessed, row, wishes)
               ? FAIL(failure, "%s; say which is which, as in %s", failure->message,
                      columns_option(wishes, guessed).text)
               : FAIL(failure, "%s, and a trace needs a frame, an id, x and y", failure->message);
}

static bool take_wished_places(size_t columns[ROLE_COUNT], const struct cells *row,
                               const struct column_wishes *wishes, struct failure *failure) {
    if (row->count > CELL_LIMIT) {
        return FAIL(failure, "over %d columns", CELL_LIMIT);
    }
    clear_columns(columns);
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        size_t place = wished_place(wishes->of[role]);
        if (place != NO_COLUMN && (place >= row->count || is_taken(columns, place))) {
            return FAIL(failure, "--columns gives %s column %zu, which %s", role_names[role],
                        place + 1, place < row->count ? "is taken" : "this row lacks");
        }
        columns[role] = place;
    }
    return true;
}

bool columns_by_heading(size_t columns[ROLE_COUNT], const struct cells *header,
                        const struct column_wishes *wishes, struct failure *failure) {
    if (!take_wished_places(columns, header, wishes, failure)) {
        return false;
    }
    size_t guessed[ROLE_COUNT];
    clear_columns(guessed);
    bool certain = true;
    /* The user's go first, so that y=z takes that column from z. */
    for (size_t turn = 0; turn < (size_t)2 * ROLE_COUNT; turn++) {
        enum role role = turn % ROLE_COUNT;
        struct cell wish = wishes->of[role];
        if (columns[role] != NO_COLUMN || (turn < ROLE_COUNT) != (wish.text != NULL)) {
            continue;
        }
        size_t rival = find_heading(columns, role, header, wishes);
        size_t best = columns[role];
        guessed[role] = rival == NO_COLUMN ? NO_COLUMN : best;
        if (certain && rival != NO_COLUMN) {
            certain = FAIL(failure, "%s could be column %zu, '%.*s', or column %zu, '%.*s'",
                           role_names[role], best + 1, CELL_TEXT(header->at[best]), rival + 1,
                           CELL_TEXT(header->at[rival]));
        } else if (certain && best == NO_COLUMN && wish.text) {
            certain = FAIL(failure, "no unused column has the heading '%.*s'", CELL_TEXT(wish));
        } else if (certain && best == NO_COLUMN && role != ROLE_Z) {
            certain = FAIL(failure, "no heading was recognised as %s", role_names[role]);
        }
    }
    return certain || advise(columns, guessed, header, wishes, failure);
}

bool columns_by_place(size_t columns[ROLE_COUNT], const struct cells *first_row,
                      const struct column_wishes *wishes, struct failure *failure) {
    if (!take_wished_places(columns, first_row, wishes, failure)) {
        return false;
    }
    bool holds_z = first_row->filled == ROLE_COUNT && cell_is_number(first_row->at[ROLE_Z]);
    /* A vector must start where x does. */
    bool has_usual_order = first_row->filled <= ROLE_COUNT &&
                           (first_row->vectors == 0 || first_row->axis[ROLE_X] == 1);
    size_t guessed[ROLE_COUNT];
    clear_columns(guessed);
    bool certain = true;
    for (size_t turn = 0; turn < (size_t)2 * ROLE_COUNT; turn++) {
        enum role role = turn % ROLE_COUNT;
        struct cell wish = wishes->of[role];
        if (columns[role] != NO_COLUMN || (turn < ROLE_COUNT) != (wish.text != NULL)) {
            continue;
        }
        size_t place = wish.text ? wished_axis(wish) : role;
        if (has_usual_order && place < (holds_z ? ROLE_COUNT : ROLE_Z) &&
            !is_taken(columns, place)) {
            columns[role] = place;
        } else if (certain && wish.text) {
            certain = FAIL(failure, "there is no header with '%.*s'", CELL_TEXT(wish));
        } else if (certain && role != ROLE_Z) {
            certain = FAIL(failure, "%zu columns and no header leave %s unknown", first_row->filled,
                           role_names[role]);
        }
    }
    return certain || advise(columns, guessed, first_row, wishes, failure);
}
