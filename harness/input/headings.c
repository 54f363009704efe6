#include "input/headings.h"

#include "common/text.h"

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

static bool is_listed(const char *list, enum role role, const char *name) {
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
static struct cell without_unit(struct cell heading, enum role role) {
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

enum fit heading_fit(struct cell heading, enum role role) {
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

bool headings_are_alike(struct cell a, struct cell b) {
    return *simplified(a).text && text_equal(simplified(a).text, simplified(b).text);
}
