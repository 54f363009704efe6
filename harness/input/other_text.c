#include "input/other_text.h"

#include "common/storage.h"

#include <ctype.h>
#include <string.h>

/* A table may have a line of JSON for a title, so the second line counts too. */
static bool is_json(const struct sampled_line *lines, size_t count) {
    bool found = count > 0;
    for (size_t i = 0; found && i < size_min(count, 2); i++) {
        const char *text = lines[i].text + strspn(lines[i].text, " \t");
        bool opens = *text == '{' || (*text == '[' && strchr("[{\"", text[1]));
        found = opens || (i > 0 && (strstr(text, "\":") || *text == '['));
    }
    return found;
}

/* In "[12.00.00][ 7]LogTemp: Warning: 7,Bot,...", that is "LogTemp: Warning: ". Empty if the line
 * has none. */
static struct word find_log_label(const char *line) {
    const char *end = strstr(line, ": ");
    while (end && !isdigit((unsigned char)end[2])) {
        end = strstr(end + 2, ": ");
    }
    const char *start = end;
    while (end && start > line && (isalpha((unsigned char)start[-1]) || strchr("_: ", start[-1]))) {
        start--;
    }
    bool is_label =
        end && end - start > 1 && end - start < 60 && start < line + strcspn(line, ",;\t|(");
    return is_label ? format_word("%.*s", (int)(end + 2 - start), start) : (struct word){{0}};
}

bool name_other_kind_of_text(const struct sampled_line *lines, size_t count,
                             struct failure *failure) {
    if (is_json(lines, count)) {
        describe_failure(failure, "this is JSON, and a trace is a table such as CSV. With an "
                                  "object on each line, convert it as in "
                                  "`jq -r '[.tick, .id, .x, .y] | @csv'`, using your own keys");
        return true;
    }
    /* The last lines of the sample are past the engine's own start. */
    struct word label = count > 1 ? find_log_label(lines[count - 1].text) : (struct word){{0}};
    if (*label.text && text_equal(label.text, find_log_label(lines[count - 2].text).text)) {
        describe_failure(failure,
                         "this is a log, with text before each row. Keep only the rows, as in `sed "
                         "-n 's/^.*%s//p'`",
                         label.text);
        return true;
    }
    return false;
}
