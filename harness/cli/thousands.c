#include "cli/thousands.h"

#include "common/text.h"

#include <string.h>

enum { GROUP_DIGITS = 3, LONGEST_NUMBER = sizeof "1,000,000,000" - 1 };

/* Its digits alone, or nothing if `text` is not in groups of three after the first. */
static struct word ungrouped(const char *text, char separator) {
    struct word digits = {{0}};
    size_t length = strlen(text);
    bool grouped =
        length > GROUP_DIGITS && length <= LONGEST_NUMBER && *text != '0' && *text != separator;
    for (size_t i = 0, kept = 0; grouped && i < length; i++) {
        bool separates = (length - i) % (GROUP_DIGITS + 1) == 0;
        grouped = separates ? text[i] == separator : text[i] >= '0' && text[i] <= '9';
        digits.text[kept] = text[i];
        kept += !separates;
    }
    return grouped ? digits : (struct word){{0}};
}

/* Such as 100,200,300, which is far more likely a list. */
static bool rises_from_three_digits(const char *list) {
    bool rises = strcspn(list, ",") == GROUP_DIGITS;
    for (const char *comma = strchr(list, ','); rises && comma; comma = strchr(comma + 1, ',')) {
        rises = strncmp(comma - GROUP_DIGITS, comma + 1, GROUP_DIGITS) < 0;
    }
    return rises;
}

struct message doubt_thousands(const char *flag, const char *value) {
    struct message doubt = {{0}};
    const char *number = strchr(value, '=') ? strchr(value, '=') + 1 : value;
    int key_length = (int)(number - value);
    bool is_size = key_length == 0 || text_starts_with(value, "n=");
    struct word digits = ungrouped(number, ',');
    struct word meaning = {{0}};
    double size = 0;
    if (*digits.text && !rises_from_three_digits(number)) {
        meaning = format_word("is a list of %s", is_size ? "sizes" : "values");
    } else if (is_size && parse_count(number, &size)) {
        digits = ungrouped(number, '.');
        meaning = format_word("is the size %.0f", size);
    }
    if (*digits.text && *meaning.text) {
        text_append(doubt.text, sizeof doubt.text, "%s %s %s. If you mean %s, write %s %.*s%s",
                    flag, value, meaning.text, digits.text, flag, key_length, value, digits.text);
        text_make_printable(doubt.text);
    }
    return doubt;
}
