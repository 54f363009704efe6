/* Lines of text in any encoding and with any ends, against the lines that were written. */
#include "base/random.h"
#include "base/text_stream.h"
#include "support.h"

static struct arena arena;

#define BYTES(literal) literal, sizeof(literal) - 1

static struct text_stream *stream_of(const char *bytes, size_t size) {
    struct text_stream *text = arena_allocate(&arena, 1, sizeof *text);
    text->stream = fmemopen((void *)bytes, size, "r");
    assert_non_null(text->stream);
    return text;
}

/* Each line is followed by | if it was ended and by $ if not. A failure shows as !. */
static const char *lines_in(const char *bytes, size_t size) {
    struct text_stream *text = stream_of(bytes, size);
    struct buffer lines = {0};
    enum line_result result;
    while ((result = text_stream_append_line(text, &lines, &(struct failure){{0}})) == LINE_READ) {
        *(char *)buffer_append(&lines, 1) = text->line_was_ended ? '|' : '$';
    }
    const char *joined =
        arena_format(&arena, "%.*s%s", (int)lines.used, lines.data ? (char *)lines.data : "",
                     result == LINE_BAD ? "!" : "");
    buffer_free(&lines);
    fclose(text->stream);
    return joined;
}

TEST(a_line_ends_in_any_of_three_ways) {
    assert_string_equal(lines_in(BYTES("a\nb\r\nc\rd")), "a|b|c|d$");
    assert_string_equal(lines_in(BYTES("\n\r\r\n\n")), "||||");
    assert_string_equal(lines_in(BYTES("\xef\xbb\xbfx\r\n")), "x|");
}

TEST(zeros_are_allowed_only_as_the_tail_that_a_crash_leaves) {
    assert_string_equal(lines_in(BYTES("a\nb\0\0\0")), "a|b$");
    assert_string_equal(lines_in(BYTES("a\nb\0\0c")), "a|b!");
    assert_string_equal(lines_in(BYTES("a\0")), "a!");
}

TEST(other_formats_and_broken_utf16_are_refused) {
    assert_string_equal(lines_in(BYTES("\x1f\x8bx\n")), "!");
    assert_string_equal(lines_in(BYTES("PK\3\4\n")), "!");
    assert_string_equal(lines_in(BYTES("\xff\xfe\0\0x\0\0\0")), "!");
    assert_string_equal(lines_in(BYTES("\xff\xfex\0\n\0y")), "x|!");
    assert_string_equal(lines_in(BYTES("PK,x\n")), "PK,x|");
}

TEST(a_line_has_a_greatest_length) {
    char *bytes = memset(arena_allocate(&arena, LONGEST_LINE + 1, 1), 'x', LONGEST_LINE + 1);
    assert_int_equal(strlen(lines_in(bytes, LONGEST_LINE)), LONGEST_LINE + 1);
    assert_non_null(strchr(lines_in(bytes, LONGEST_LINE + 1), '!'));
}

TEST(a_line_end_may_straddle_two_reads) {
    char *bytes = memset(arena_allocate(&arena, RAW_BYTES + 2, 1), 'x', RAW_BYTES + 2);
    bytes[RAW_BYTES - 1] = '\r';
    bytes[RAW_BYTES] = '\n';
    assert_string_equal(lines_in(bytes, RAW_BYTES + 2) + RAW_BYTES - 2, "x|x$");
}

static void append_unit(struct buffer *bytes, uint16_t unit, bool little_endian) {
    unsigned char *pair = buffer_append(bytes, 2);
    pair[!little_endian] = (unsigned char)unit;
    pair[little_endian] = (unsigned char)(unit >> 8);
}

TEST(utf16_is_read_as_the_same_text_in_utf8) {
    static const struct {
        const char *read;
        uint16_t units[2];
    } characters[] = {{"a", {'a'}},
                      {"é", {0xe9}},
                      {"€", {0x20ac}},
                      {"\U0001f600", {0xd83d, 0xde00}},
                      {"|", {'\r', '\n'}}};
    struct random random = random_stream(1, "utf16");
    for (size_t turn = 0; turn < 8; turn++) {
        struct buffer bytes = {0}, expected = {0};
        append_unit(&bytes, 0xfeff, turn % 2);
        while (bytes.used < (size_t)3 * RAW_BYTES) {
            size_t pick = random_below(&random, COUNT_OF(characters));
            for (size_t i = 0; i < 2 && characters[pick].units[i]; i++) {
                append_unit(&bytes, characters[pick].units[i], turn % 2);
            }
            size_t length = strlen(characters[pick].read);
            memcpy(buffer_append(&expected, length), characters[pick].read, length);
        }
        append_unit(&bytes, '\r', turn % 2);
        memcpy(buffer_append(&expected, 2), "|", 2);
        assert_true(strcmp(lines_in(bytes.data, bytes.used), expected.data) == 0);
        buffer_free(&bytes);
        buffer_free(&expected);
    }
}

TEST(plain_reads_give_the_text_without_its_mark) {
    struct text_stream *text = stream_of(BYTES("\xef\xbb\xbfxyz"));
    struct failure failure = {{0}};
    char bytes[5] = "";
    assert_int_equal(text_stream_read(text, bytes, 2, &failure), 2);
    assert_int_equal(text_stream_read(text, bytes + 2, 2, &failure), 1);
    assert_int_equal(text_stream_read(text, bytes + 3, 1, &failure), 0);
    assert_string_equal(bytes, "xyz");
    fclose(text->stream);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_ends_in_any_of_three_ways),
        cmocka_unit_test(zeros_are_allowed_only_as_the_tail_that_a_crash_leaves),
        cmocka_unit_test(other_formats_and_broken_utf16_are_refused),
        cmocka_unit_test(a_line_has_a_greatest_length),
        cmocka_unit_test(a_line_end_may_straddle_two_reads),
        cmocka_unit_test(utf16_is_read_as_the_same_text_in_utf8),
        cmocka_unit_test(plain_reads_give_the_text_without_its_mark),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
