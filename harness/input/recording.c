#include "input/recording.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const struct recording *last_loaded;

const struct recording *loaded_recording(uint64_t digest) {
    assert(last_loaded && last_loaded->digest == digest);
    return last_loaded;
}

void set_loaded_recording(const struct recording *recording) {
    last_loaded = recording;
}

void recording_free(struct recording *recording) {
    last_loaded = last_loaded == recording ? NULL : last_loaded;
    free(recording->frames);
    free(recording->rows);
    intern_table_free(&recording->ids);
    *recording = (struct recording){0};
}

static struct word counted(size_t count, const char *noun) {
    return format_word("%s %s%s", format_count((double)count).text, noun, count == 1 ? "" : "s");
}

struct message recording_describe(const struct recording *recording) {
    struct message said = {{0}};
    text_append(said.text, MESSAGE_SIZE,
                "%s and %s in %s. Columns:", counted(recording->frame_count, "frame").text,
                counted(recording->ids.count, "unit").text,
                counted(recording->row_count, "row").text);
    const struct column_choice *choice = &recording->choice;
    for (enum role role = 0; role < ROLE_COUNT && choice->columns[role] != NO_COLUMN; role++) {
        text_append(said.text, MESSAGE_SIZE, "%s %s=%zu", role ? "," : "", role_names[role],
                    choice->columns[role] + 1);
        if (*choice->headings[role].text &&
            !text_equal(choice->headings[role].text, role_names[role])) {
            text_append(said.text, MESSAGE_SIZE, " '%s'", choice->headings[role].text);
        }
    }
    text_append(said.text, MESSAGE_SIZE, "%s%s",
                choice->assumes_frame_then_id ? " (there is no header)" : "",
                recording->has_times ? ". Each distinct time is a frame, numbered from 0" : "");
    return said;
}

static struct column_wishes wishes_of(const struct recording *recording) {
    struct column_wishes wishes;
    column_wishes_parse(&wishes, recording->columns, &(struct failure){{0}});
    return wishes;
}

struct message option_to_swap_frame_and_id(const struct recording *recording) {
    struct column_wishes wishes = wishes_of(recording);
    const size_t *columns = recording->choice.columns;
    return columns_option(&wishes, (size_t[]){columns[ROLE_ID], columns[ROLE_FRAME], NO_COLUMN,
                                              NO_COLUMN, NO_COLUMN});
}

struct message option_to_read_z_as(const struct recording *recording, enum role axis) {
    struct column_wishes wishes = wishes_of(recording);
    wishes.of[axis] = wishes.of[ROLE_Z].text ? wishes.of[ROLE_Z] : (struct cell){"z", 1};
    wishes.of[ROLE_Z] = (struct cell){0};
    return columns_option(&wishes, NULL);
}

struct word recording_describe_id(const struct recording *recording, uint32_t unit) {
    const struct interned *id =
        unit < recording->ids.count ? intern_table_at(&recording->ids, unit) : NULL;
    return id && id->name ? word_from(id->name) : format_word("%" PRIu64, id ? id->key : unit);
}

void recording_print_id(const struct recording *recording, uint32_t unit, FILE *stream) {
    const char *name =
        unit < recording->ids.count ? intern_table_at(&recording->ids, unit)->name : NULL;
    putc(',', stream);
    if (!name || (*name == '-' && !name[1 + strspn(name + 1, "0123456789")])) {
        fputs(name ? name : recording_describe_id(recording, unit).text, stream);
    } else {
        print_csv_text(name, stream);
    }
}
