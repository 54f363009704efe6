#include "race/commands/expected_output.h"

#include "base/storage.h"
#include "base/text.h"

#include <ctype.h>

static size_t length_of(struct text_span span) {
    return (size_t)(span.end - span.start);
}

static bool spans_equal(struct text_span a, struct text_span b) {
    return length_of(a) == length_of(b) && memcmp(a.start, b.start, length_of(a)) == 0;
}

static bool span_holds(struct text_span span, const char *text) {
    for (size_t length = strlen(text); length_of(span) >= length; span.start++) {
        if (memcmp(span.start, text, length) == 0) {
            return true;
        }
    }
    return false;
}

/* --- A line's tokens: words, numbers, times with their units, and single other characters. */

struct token {
    struct text_span text;
    bool has_digit;
    bool is_figure;
    bool is_run_time; /* a time that is short enough for a run to have measured it */
};

struct line {
    struct text_span text, ending;
    size_t number;
    uint64_t shape; /* a digest that all lines share which differ only in their numbers */
    struct buffer tokens;
};

static size_t count_tokens(const struct line *line) {
    return line->tokens.used / sizeof(struct token);
}

static const struct token *token_at(const struct line *line, size_t index) {
    return (const struct token *)line->tokens.data + index;
}

static bool is_in_word(const char *at) {
    unsigned char character = (unsigned char)*at;
    return isalnum(character) || character == '_' || character >= 0x80 ||
           (character && strchr(".+-", character) && isdigit((unsigned char)at[1]));
}

static const char *end_of_word(const char *at) {
    while (is_in_word(at)) {
        at++;
    }
    return at;
}

/* A rate is none, since "60 fps" could as well be a setting. */
static bool parse_time(struct text_span text, double *seconds) {
    static const char *const spelled_out[] = {"seconds", "secs", "sec"};
    struct word word = format_word("%.*s", (int)size_min(length_of(text), 40), text.start);
    for (size_t i = 0; i < COUNT_OF(spelled_out); i++) {
        char *unit = strstr(word.text, spelled_out[i]);
        if (unit && text_equal(unit, spelled_out[i])) {
            unit[1] = '\0';
        }
    }
    return !strpbrk(word.text, "FfHh") && parse_duration(word.text, seconds);
}

static struct token read_token(const char *start, struct text_span line,
                               const struct expected_output *expected) {
    const struct exemptions *exemptions = expected->exemptions;
    struct token token = {{start, is_in_word(start) ? end_of_word(start) : start + 1}};
    for (const char *at = start; at < token.text.end; at++) {
        token.has_digit |= isdigit((unsigned char)*at) != 0;
        token.is_figure |= is_figure_at(&exemptions->figure, line, at);
    }
    if (!isdigit((unsigned char)*start) || expected->is_binary) {
        return token;
    }
    struct text_span with_unit = {start, end_of_word(token.text.end + (*token.text.end == ' '))};
    double seconds = 0;
    token.text = parse_time(with_unit, &seconds) ? with_unit : token.text;
    token.is_run_time =
        parse_time(token.text, &seconds) && seconds <= 2 * exemptions->longest_run_seconds;
    return token;
}

static void split_into_tokens(struct line *line, const struct expected_output *expected) {
    line->tokens.used = line->shape = 0;
    for (const char *at = line->text.start; at < line->text.end;) {
        if (isblank((unsigned char)*at)) {
            at++;
            continue;
        }
        struct token token = read_token(at, line->text, expected);
        *(struct token *)buffer_append(&line->tokens, sizeof token) = token;
        size_t name_length = 0; /* all of a word, the "crc" of "crc32", and none of a number */
        while (name_length < length_of(token.text) &&
               (!token.has_digit || isalpha((unsigned char)at[name_length]))) {
            name_length++;
        }
        line->shape = digest_bytes(line->shape, at, name_length);
        at = token.text.end;
    }
}

/* --- What the baseline's runs have shown to vary. */

enum mark_kind {
    MARK_TOKEN,  /* by the line's number and the token's index */
    MARK_COLUMN, /* by a shape and an index; it counts the lines in which that token has varied */
    MARK_LENGTH, /* by the line's number: how many tokens it has */
    MARK_BLANKS, /* by the line's number: what stands between and after them */
    MARK_SHAPE,  /* how many lines have that shape */
};

/* Then it is taken to vary in all lines of that shape, as in a time for each frame. */
enum { LINES_FOR_A_COLUMN = 3 };

static uint64_t key_of(enum mark_kind kind, uint64_t place, size_t index) {
    return digest_word(digest_word(digest_word(0, kind), place), index);
}

static size_t count_marks(const struct expected_output *expected, uint64_t key) {
    const size_t *count = map_find(&expected->marks, key);
    return count ? *count : 0;
}

static size_t *counter_in(struct hash_map *map, uint64_t key, struct arena *arena) {
    size_t *count = map_find(map, key);
    return count ? count : map_put(map, key, arena_allocate(arena, 1, sizeof *count));
}

/* Returns whether it is the first. */
static bool add_mark(struct expected_output *expected, uint64_t key) {
    return ++*counter_in(&expected->marks, key, &expected->arena) == 1;
}

static bool varies(const struct expected_output *expected, const struct line *line, size_t index) {
    /* Lines of one bare number need have nothing in common. */
    return count_marks(expected, key_of(MARK_TOKEN, line->number, index)) > 0 ||
           (count_tokens(line) > 1 &&
            count_marks(expected, key_of(MARK_COLUMN, line->shape, index)) >= LINES_FOR_A_COLUMN);
}

/* A coarse timer gives the baseline one reading in every run, and a faster rival another. */
static bool is_timing(const struct token *token) {
    const size_t most_significant_digits = 2;
    size_t significant = 0, zeros = 0;
    for (const char *at = token->text.start; at < token->text.end; at++) {
        zeros += *at == '0' && significant > 0;
        if (*at > '0' && *at <= '9') {
            significant += zeros + 1;
            zeros = 0;
        }
    }
    return token->is_figure || (token->is_run_time && significant <= most_significant_digits);
}

/* --- The lines that are compared. */

struct line_reader {
    const struct expected_output *expected;
    struct text_span rest;
    struct line line;
};

static bool read_any_line(struct line_reader *reader) {
    struct text_span *rest = &reader->rest, *text = &reader->line.text;
    if (rest->start == rest->end) {
        *text = (struct text_span){0};
        return false;
    }
    *text = (struct text_span){rest->start, rest->start};
    while (text->end < rest->end && *text->end != '\n' && *text->end != '\r') {
        text->end++;
    }
    bool is_crlf = text->end[0] == '\r' && text->end[1] == '\n';
    rest->start = text->end + (text->end < rest->end) + is_crlf;
    reader->line.number++;
    reader->line.ending = (struct text_span){text->end, rest->start};
    split_into_tokens(&reader->line, reader->expected);
    /* A bare number at the very end is more likely a result than one more step of progress. */
    reader->line.shape += count_tokens(&reader->line) == 1 && rest->start == rest->end;
    return true;
}

static bool is_left_out(const struct line_reader *reader) {
    const struct names *ignored = &reader->expected->exemptions->ignored;
    bool is_ignored = false;
    for (size_t i = 0; i < ignored->count; i++) {
        is_ignored |= span_holds(reader->line.text, ignored->items[i]);
    }
    return is_ignored || count_marks(reader->expected, key_of(MARK_SHAPE, reader->line.shape, 0));
}

static bool read_line(struct line_reader *reader) {
    while (read_any_line(reader) && is_left_out(reader)) {
    }
    return reader->line.text.start != NULL;
}

/* --- Learning from the baseline. */

/* Such as a progress line for each second. Without them, the two have equally many lines. */
static void mark_unsteady_shapes(struct expected_output *expected, struct text_span output) {
    struct arena arena = {0};
    struct hash_map surpluses = {0};
    size_t surplus = 0; /* modulo 2^64, as each of those is */
    struct line_reader readers[] = {{expected, expected->first}, {expected, output}};
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        for (size_t step = i ? SIZE_MAX : 1; read_line(&readers[i]); surplus += step) {
            *counter_in(&surpluses, readers[i].line.shape, &arena) += step;
        }
        buffer_free(&readers[i].line.tokens);
    }
    for (size_t i = 0; surplus != 0 && i < surpluses.capacity; i++) {
        const struct map_entry *shape = &surpluses.entries[i];
        if (shape->value && *(const size_t *)shape->value != 0) {
            add_mark(expected, key_of(MARK_SHAPE, shape->key, 0));
        }
    }
    map_free(&surpluses);
    arena_free(&arena);
}

static bool tokens_equal(const struct line *a, size_t in_a, const struct line *b, size_t in_b) {
    return spans_equal(token_at(a, in_a)->text, token_at(b, in_b)->text);
}

static bool lines_equal(const struct line *a, const struct line *b) {
    return spans_equal(a->text, b->text) && spans_equal(a->ending, b->ending);
}

static void mark_varying_tokens(struct expected_output *expected, const struct line *first,
                                const struct line *other) {
    size_t count = count_tokens(first), others = count_tokens(other);
    size_t shared = size_min(count, others), head = 0, tail = 0;
    if (!lines_equal(first, other)) {
        add_mark(expected, key_of(MARK_BLANKS, first->number, 0));
    }
    if (count != others) {
        add_mark(expected, key_of(MARK_LENGTH, first->number, 0));
        while (head + 1 < count && head < shared && tokens_equal(first, head, other, head)) {
            head++;
        }
        while (head + tail + 1 < count && head + tail < shared &&
               tokens_equal(first, count - 1 - tail, other, others - 1 - tail)) {
            tail++;
        }
    }
    for (size_t i = head; i < count - tail; i++) {
        if ((count != others || !tokens_equal(first, i, other, i)) &&
            add_mark(expected, key_of(MARK_TOKEN, first->number, i))) {
            add_mark(expected, key_of(MARK_COLUMN, first->shape, i));
        }
    }
}

/* The pixels of an image may spell a time by chance, and need not include a zero. */
static bool is_binary(struct text_span output) {
    char *text = memcpy(must_allocate(length_of(output) + 1, 1), output.start, length_of(output));
    text_make_printable(text);
    bool found = strlen(text) < length_of(output);
    for (size_t i = 0; !found && text[i]; i++) {
        found = text[i] != output.start[i] && !strchr("\t\n\r\b\033", output.start[i]);
    }
    free(text);
    return found;
}

void expect_output(struct expected_output *expected, struct text_span output) {
    if (!expected->first.start) {
        const char *copy = arena_copy(&expected->arena, output.start, length_of(output) + 1);
        expected->first = (struct text_span){copy, copy + length_of(output)};
        expected->is_binary = is_binary(output);
    }
    if (spans_equal(expected->first, output)) {
        return;
    }
    mark_unsteady_shapes(expected, output);
    struct line_reader first = {expected, expected->first}, other = {expected, output};
    while (read_line(&first) && read_line(&other)) {
        mark_varying_tokens(expected, &first.line, &other.line);
    }
    buffer_free(&first.line.tokens);
    buffer_free(&other.line.tokens);
}

/* --- Comparing. */

/* Where the number of tokens varies, those around the varying part are matched from the two ends.
 */
static bool ends_agree(const struct expected_output *expected, const struct line *first,
                       const struct line *found) {
    size_t count = count_tokens(first), others = count_tokens(found);
    bool agree = count_marks(expected, key_of(MARK_LENGTH, first->number, 0)) > 0;
    for (size_t i = 0; agree && i < count && !varies(expected, first, i); i++) {
        agree = i < others && tokens_equal(first, i, found, i);
    }
    for (size_t i = 1; agree && i <= count && !varies(expected, first, count - i); i++) {
        agree = i <= others && tokens_equal(first, count - i, found, others - i);
    }
    return agree;
}

static bool lines_agree(const struct expected_output *expected, const struct line *first,
                        const struct line *found) {
    if (count_tokens(first) != count_tokens(found)) {
        return ends_agree(expected, first, found);
    }
    bool may_be_padded = count_marks(expected, key_of(MARK_BLANKS, first->number, 0)) > 0;
    for (size_t i = 0; i < count_tokens(first); i++) {
        const struct token *token = token_at(found, i);
        bool is_exempt = varies(expected, first, i) || (is_timing(token_at(first, i)) &&
                                                        (token->is_figure || token->is_run_time));
        if (!is_exempt && !tokens_equal(first, i, found, i)) {
            return false;
        }
        may_be_padded |= is_exempt;
    }
    return may_be_padded || lines_equal(first, found);
}

struct output_difference find_output_difference(const struct expected_output *expected,
                                                struct text_span output) {
    struct output_difference difference = {0};
    struct line_reader first = {expected, expected->first}, found = {expected, output};
    for (bool goes_on = !spans_equal(expected->first, output); goes_on;) {
        bool has_first = read_line(&first), has_found = read_line(&found);
        goes_on = has_first && has_found && lines_agree(expected, &first.line, &found.line);
        if (!goes_on && (has_first || has_found)) {
            difference = (struct output_difference){found.line.number + !has_found, first.line.text,
                                                    found.line.text};
        }
    }
    buffer_free(&first.line.tokens);
    buffer_free(&found.line.tokens);
    return difference;
}

enum { MOST_EXAMPLES = 3, LONGEST_EXAMPLE = 100 };

static void add_example(text_list *examples, struct sentence example, struct arena *arena) {
    example.text[LONGEST_EXAMPLE] = '\0';
    add_if_new(arena, examples, text_or(arena_text(arena, example.text), "*"));
    if (examples->count > MOST_EXAMPLES) {
        memmove(examples->items, examples->items + 1, --examples->count * sizeof *examples->items);
    }
}

static void add_line_coverage(struct output_coverage *coverage, const struct line_reader *reader,
                              struct arena *arena) {
    const struct line *line = &reader->line;
    bool is_whole = true, compares_a_number = false;
    struct sentence example = {{0}};
    const char *shown = line->text.start;
    for (size_t i = 0; i < count_tokens(line); i++) {
        const struct token *token = token_at(line, i);
        bool is_exempt = is_timing(token) || varies(reader->expected, line, i);
        if (is_exempt) {
            SAY(&example, "%.*s*", (int)(token->text.start - shown), shown);
            shown = token->text.end;
        }
        is_whole &= !is_exempt;
        bool is_name = *token->text.end == ':' || *token->text.end == '='; /* as "crc32" is */
        compares_a_number |= token->has_digit && !is_name && !is_exempt;
    }
    coverage->compared_lines += compares_a_number || (is_whole && count_tokens(line) > 0);
    coverage->varying_lines += !is_whole;
    if (!is_whole) {
        SAY(&example, "%.*s", (int)(line->text.end - shown), shown);
        add_example(&coverage->examples, example, arena);
    }
}

void add_coverage(struct output_coverage *coverage, const struct expected_output *expected,
                  struct arena *arena) {
    struct line_reader reader = {expected, expected->first};
    while (read_any_line(&reader)) {
        if (is_left_out(&reader)) {
            coverage->varying_lines++;
        } else {
            add_line_coverage(coverage, &reader, arena);
        }
    }
    buffer_free(&reader.line.tokens);
}

void expected_output_free(struct expected_output *expected) {
    map_free(&expected->marks);
    arena_free(&expected->arena);
}
