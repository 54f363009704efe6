#include "patterns/trace/recording.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void recording_free(struct recording *recording) {
    free(recording->frames);
    free(recording->rows);
    intern_table_free(&recording->ids);
    *recording = (struct recording){0};
}

static struct word counted(size_t count, const char *noun) {
    return format_word("%s %s%s", format_count((double)count).text, noun, count == 1 ? "" : "s");
}

struct sentence recording_describe(const struct recording *recording) {
    struct sentence said = {{0}};
    SAY(&said, "%s and %s in %s. Columns:", counted(recording->frame_count, "frame").text,
        counted(recording->ids.count, "unit").text, counted(recording->row_count, "row").text);
    const struct column_choice *choice = &recording->choice;
    for (enum column_role role = 0; role < ROLE_COUNT && choice->columns[role] != NO_COLUMN;
         role++) {
        SAY(&said, "%s %s=%zu", role ? "," : "", role_names[role], choice->columns[role] + 1);
        if (*choice->headings[role].text &&
            !text_equal(choice->headings[role].text, role_names[role])) {
            SAY(&said, " '%s'", choice->headings[role].text);
        }
    }
    SAY(&said, "%s%s", choice->assumes_frame_then_id ? " (there is no header)" : "",
        recording->has_times ? ". Each distinct time is a frame, numbered from 0" : "");
    if (recording->up != AXIS_Z) {
        SAY(&said, ". Since %s never varies, it is the height, and the units move in %s and z",
            role_names[ROLE_X + recording->up], recording->up == AXIS_Y ? "x" : "y");
    }
    return said;
}

struct format_arguments format_arguments_of(const struct recording *recording) {
    const struct recording_format *format = &recording->format;
    struct format_arguments arguments = {{0}};
    if (format->columns) {
        arguments.words[arguments.count++] = "--columns";
        arguments.words[arguments.count++] = format->columns;
    }
    if (format->decimal) {
        arguments.words[arguments.count++] = "--decimal";
        arguments.words[arguments.count++] = format->decimal;
    }
    if (format->is_one_recording) {
        arguments.words[arguments.count++] = "--one-recording";
    }
    return arguments;
}

struct column_wishes wishes_of(const struct recording *recording) {
    struct column_wishes wishes;
    column_wishes_parse(&wishes, recording->format.columns, &(struct failure){{0}});
    return wishes;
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

struct lifetime_row *find_lifetimes(const struct recording *recording) {
    struct lifetime_row *lifetimes = must_allocate(recording->row_count, sizeof *lifetimes);
    size_t next_end = recording->row_count;
    for (size_t f = recording->frame_count; f-- > 0;) {
        size_t end = recording->frames[f].first_row + recording->frames[f].row_count;
        size_t next = end;
        for (size_t row = recording->frames[f].first_row; row < end; row++) {
            while (next < next_end && recording->rows[next].unit < recording->rows[row].unit) {
                next++;
            }
            lifetimes[row] = (struct lifetime_row){1, (uint32_t)row, true};
            if (next < next_end && recording->rows[next].unit == recording->rows[row].unit) {
                lifetimes[row] =
                    (struct lifetime_row){lifetimes[next].frames_left + 1, (uint32_t)next, true};
                lifetimes[next].arrives = false;
            }
        }
        next_end = end;
    }
    return lifetimes;
}

size_t count_lifetimes(const struct recording *recording, const struct lifetime_row *lifetimes) {
    size_t count = 0;
    for (size_t row = 0; row < recording->row_count; row++) {
        count += lifetimes[row].arrives;
    }
    return count;
}
