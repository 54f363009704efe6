#include "patterns/trace/columns.h"

#include "base/storage.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

const char *const role_names[ROLE_COUNT] = {"frame", "id", "x", "y", "z"};

/* In lower case and without punctuation. `@` stands for the role's own name. */
#define AXIS_NAMES                                                                                 \
    " @ pos@ @pos position@ @position loc@ location@ world@ coord@ @coord @coordinate origin@ "
#define RARE_AXIS_NAMES                                                                            \
    " p@ worldpos@ worldposition@ globalposition@ actorlocation@ translation@ transformposition@ "

static const struct {
    const char *usual;
    const char *last_resort; /* only where there is no usual one */
    const char *rare;        /* only where there is neither */
} headings[ROLE_COUNT] = {
    [ROLE_FRAME] =
        {" @ @id @no @num @number @index @idx tick tickid ticknumber gametick step timestep ",
         " t time timestamp timems ",
         " @count @counter physics@ tickcount seconds elapsed gametime simtime worldtime "},
    [ROLE_ID] =
        {" @ entity entity@ ent@ entindex steam@ steam@64 unit unit@ player@ actor actor@ "
         "agent agent@ object object@ obj@ track@ ped@ pedestrian pedestrian@ net@ u@ uu@ gu@ ",
         " player name playername ", " particle particle@ instance@ "},
    [ROLE_X] = {AXIS_NAMES, "", RARE_AXIS_NAMES},
    [ROLE_Y] = {AXIS_NAMES, "", RARE_AXIS_NAMES},
    [ROLE_Z] = {AXIS_NAMES, "", RARE_AXIS_NAMES},
};

/* Letters and digits, up to any unit in brackets. */
static struct word simplified(struct cell heading) {
    struct word word = {{0}};
    size_t length = 0;
    for (size_t i = 0; i < heading.length && length + 1 < sizeof word.text; i++) {
        unsigned char c = (unsigned char)heading.text[i];
        if (length > 0 && (c == '(' || c == '[')) {
            break;
        }
        if (isalnum(c) || c >= 0x80) {
            word.text[length++] = (char)tolower(c);
        }
    }
    return word;
}

static bool is_listed(const char *list, enum column_role role, const char *name) {
    while (*list && *++list) {
        const char *rest = name; /* NULL once it differs */
        for (; *list != ' '; list++) {
            const char *part = *list == '@' ? role_names[role] : list;
            size_t length = *list == '@' ? strlen(part) : 1;
            rest = rest && strncmp(rest, part, length) == 0 ? rest + length : NULL;
        }
        if (rest && !*rest) {
            return true;
        }
    }
    return false;
}

/* As in x/m or time_s. The heading is left whole if it ends in no unit. */
static struct cell without_unit(struct cell heading, enum column_role role) {
    size_t start = heading.length;
    while (start > 0 && isalpha((unsigned char)heading.text[start - 1])) {
        start--;
    }
    struct word unit = simplified((struct cell){heading.text + start, heading.length - start});
    bool is_unit =
        is_listed(role == ROLE_FRAME ? " s ms us ns sec secs seconds " : " m cm mm km ft px uu ",
                  role, unit.text);
    return (struct cell){heading.text, is_unit && start > 0 ? start : heading.length};
}

enum fit heading_fit(struct cell heading, enum column_role role) {
    struct word name = simplified(heading);
    if (!isalpha((unsigned char)*name.text)) {
        return FIT_NONE;
    }
    if (is_listed(headings[role].usual, role, name.text)) {
        return FIT_USUAL;
    }
    if (is_listed(headings[role].last_resort, role, name.text)) {
        return FIT_LAST_RESORT;
    }
    /* frame_ms is how long a frame took. */
    name = simplified(without_unit(heading, role));
    bool fits = (role != ROLE_FRAME && is_listed(headings[role].usual, role, name.text)) ||
                is_listed(headings[role].last_resort, role, name.text) ||
                is_listed(headings[role].rare, role, name.text);
    return fits ? FIT_RARE : FIT_NONE;
}

/* Apart from case, punctuation and any unit in brackets. */
static bool headings_are_alike(struct cell a, struct cell b) {
    return *simplified(a).text && text_equal(simplified(a).text, simplified(b).text);
}

enum { LISTED_HEADINGS = 16 };

static size_t wished_place(struct cell wish) {
    bool negative = false;
    uint64_t number = 0;
    return wish.text && cell_to_whole(wish, &negative, &number) && !negative && number > 0
               ? (size_t)number - 1
               : NO_COLUMN;
}

/* For a wish such as y=z, the axis that it names; otherwise ROLE_COUNT. */
static enum column_role wished_axis(struct cell wish) {
    enum column_role axis = ROLE_X;
    while (axis < ROLE_COUNT &&
           !(wish.text && headings_are_alike(wish, (struct cell){role_names[axis], 1}))) {
        axis++;
    }
    return axis;
}

/* 0 if the heading does not name the role, and more the better it does. */
static int aptness(struct cell heading, enum column_role role, const struct column_wishes *wishes) {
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

struct sentence columns_option(const struct column_wishes *wishes,
                               const size_t chosen[ROLE_COUNT]) {
    char value[SENTENCE_SIZE] = "";
    for (enum column_role role = 0; role < ROLE_COUNT; role++) {
        struct cell wish = wishes->of[role];
        const char *comma = *value ? "," : "";
        if (chosen && chosen[role] != NO_COLUMN) {
            text_append(value, sizeof value, "%s%s=%zu", comma, role_names[role], chosen[role] + 1);
        } else if (wish.text) {
            text_append(value, sizeof value, "%s%s=%.*s", comma, role_names[role], (int)wish.length,
                        wish.text);
        }
    }
    struct sentence option = {"--columns"};
    SAY_ARGUMENT(&option, value);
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
    for (enum column_role role = 0; role < ROLE_Z; role++) {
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
    for (enum column_role role = 0; role < ROLE_COUNT; role++) {
        if (columns[role] == column) {
            return true;
        }
    }
    return false;
}

static void clear_columns(size_t columns[ROLE_COUNT]) {
    for (enum column_role role = 0; role < ROLE_COUNT; role++) {
        columns[role] = NO_COLUMN;
    }
}

/* Gives the role the free column that suits it best, if any does. Returns another that suits it as
 * well. */
static size_t find_heading(size_t columns[ROLE_COUNT], enum column_role role,
                           const struct cells *header, const struct column_wishes *wishes) {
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
    for (enum column_role role = 0; role < ROLE_COUNT; role++) {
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
    SAY(failure, ". The columns are");
    for (size_t i = 0; i < size_min(row->count, LISTED_HEADINGS); i++) {
        SAY(failure, "%s %zu '%.*s'", i ? "," : "", i + 1, CELL_TEXT(row->at[i]));
    }
    SAY(failure, "%s", row->count > LISTED_HEADINGS ? " and more" : "");
    return guess_the_rest(columns, guessed, row, wishes)
               ? FAIL(failure, "%s; say which is which, as in %s", failure->text,
                      columns_option(wishes, guessed).text)
               : FAIL(failure, "%s, and a trace needs a frame, an id, x and y", failure->text);
}

static bool take_wished_places(size_t columns[ROLE_COUNT], const struct cells *row,
                               const struct column_wishes *wishes, struct failure *failure) {
    if (row->count > CELL_LIMIT) {
        return FAIL(failure, "over %d columns", CELL_LIMIT);
    }
    clear_columns(columns);
    for (enum column_role role = 0; role < ROLE_COUNT; role++) {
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
        enum column_role role = turn % ROLE_COUNT;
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
        enum column_role role = turn % ROLE_COUNT;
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
