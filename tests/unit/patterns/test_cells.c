/* Rows as cells, and cells as numbers. */
#include "base/random.h"
#include "patterns/trace/cells.h"
#include "support.h"

#include <stdlib.h>

static struct cells cells;

static struct cell cell_of(const char *text) {
    return (struct cell){text, strlen(text)};
}

TEST(whole_numbers_are_exact_or_refused) {
    const struct {
        const char *text;
        uint64_t magnitude;
        bool negative;
    } good[] = {{"12", 12},
                {"+12,0", 12},
                {"-1.2e+01", 12, true},
                {"-0.0", 0},
                {"1200e-2", 12},
                {"76561198000000001.000000", UINT64_C(76561198000000001)},
                {"18446744073709551615", UINT64_MAX},
                {"1.000000000000000000e+12", UINT64_C(1000000000000)}};
    const char *const bad[] = {"",
                               "-",
                               ".",
                               "1.5",
                               "1e-1",
                               "1e",
                               "12a",
                               "1.0.0",
                               "7.65612E+16",
                               "18446744073709551616",
                               "1e20",
                               "100000000000000000000"};
    bool negative = false;
    uint64_t magnitude = 0;
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        assert_true(cell_to_whole(cell_of(good[i].text), &negative, &magnitude));
        assert_int_equal(magnitude, good[i].magnitude);
        assert_int_equal(negative, good[i].negative);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_false(cell_to_whole(cell_of(bad[i]), &negative, &magnitude));
    }
}

TEST(numbers_round_as_strtod_does_with_either_mark) {
    struct random random = random_stream(1, "numbers");
    for (size_t turn = 0; turn < 20000; turn++) {
        char text[64] = "-";
        size_t length = random_below(&random, 2), digits = 1 + random_below(&random, 20);
        size_t point = length + random_below(&random, digits + 1);
        for (size_t end = length + digits + 1; length < end; length++) {
            text[length] = "0001234567899"[random_below(&random, 13)];
        }
        text[point] = '.';
        if (random_chance(&random, 0.5)) {
            text_append(text, sizeof text, "e%d", (int)random_below(&random, 50) - 25);
        }
        double expected = strtod(text, NULL), value = 0;
        char mark = 0;
        text[point] = ".,"[turn % 2];
        struct cell cell = cell_of(text);
        text[cell.length] = '7'; /* a cell has no terminator */
        assert_true(cell_to_number(cell, &value, &mark));
        assert_near(value, expected, 0);
        assert_int_equal(mark, text[point]);
    }
}

TEST(separators_for_thousands_go_only_from_between_groups_of_three) {
    const char *const cases[][3] = {{"1,234.5", ".", "1234.5"}, {"-1.234.567,5", ",", "-1234567,5"},
                                    {"12,34", ".", "12,34"},    {"0,123", ".", "0,123"},
                                    {",123", ".", ",123"},      {"1234,567", ".", "1234,567"},
                                    {"a,bcd", ".", "a,bcd"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct word room;
        struct cell cell = cell_ungrouped(cell_of(cases[i][0]), *cases[i][1], &room);
        assert_string_equal(format_word("%.*s", CELL_TEXT(cell)).text, cases[i][2]);
    }
    assert_true(cell_is_missing(cell_of("")) && cell_is_missing(cell_of("#N/A")));
    assert_false(cell_is_missing(cell_of("n")) || cell_is_missing(cell_of("nano")));
}

static const char *split(const char *row, char separator, bool has_vectors) {
    static struct sentence joined;
    joined = (struct sentence){{0}};
    cells_split(&cells, row, (struct dialect){separator, has_vectors});
    for (size_t i = 0; i < cells.count; i++) {
        SAY(&joined, "%.*s|", CELL_TEXT(cells.at[i]));
    }
    return joined.text;
}

TEST(rows_split_at_separators_outside_quotes) {
    assert_string_equal(split(" 1 ,, b c,,", ',', false), "1||b c|||");
    assert_int_equal(cells.filled, 3);
    assert_string_equal(split("\t1\t\t2", '\t', false), "|1||2|");
    assert_string_equal(split("  1 \t 2 ", ' ', false), "1|2|");
    assert_string_equal(split("\"a;\"\"b\"\";\" ; \" 2 \"", ';', false), "a;\"\"b\"\";|2|");
    assert_false(cells.inside_quote);
    split("1,\"a,b", ',', false);
    assert_true(cells.inside_quote);
}

TEST(a_printed_vector_gives_a_cell_for_each_component) {
    const char *const vectors[] = {"(1.5, -2, 3)",        "\"Vector3(1.5, -2, 3)\"",
                                   "float3(1.5f,-2f,3f)", "[1.5 -2 3]",
                                   "X=1.5 Y=-2 Z=3",      "{x: 1.5, y: -2, z: 3}"};
    for (size_t i = 0; i < COUNT_OF(vectors); i++) {
        assert_string_equal(split(format_word("7,%s,a", vectors[i]).text, ',', true),
                            "7|1.5|-2|3|a|");
        assert_memory_equal(cells.axis, "\0\1\2\3\0", 5);
        assert_true(cells.vectors == 1 && cells.components == 3);
    }
    assert_string_equal(split("(1,50, 2,25);7", ';', true), "1,50|2,25|7|");
    assert_string_equal(split("(1);X=1 Z=3;(1, 2", ';', true), "(1)|X=1 Z=3|(1, 2|");
}

TEST(cells_past_the_limit_are_only_counted) {
    char row[CELL_LIMIT + 10] = "";
    memset(row, ',', sizeof row - 1);
    cells_split(&cells, row, (struct dialect){','});
    assert_int_equal(cells.count, sizeof row);
    assert_int_equal(cells.filled, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_numbers_are_exact_or_refused),
        cmocka_unit_test(numbers_round_as_strtod_does_with_either_mark),
        cmocka_unit_test(separators_for_thousands_go_only_from_between_groups_of_three),
        cmocka_unit_test(rows_split_at_separators_outside_quotes),
        cmocka_unit_test(a_printed_vector_gives_a_cell_for_each_component),
        cmocka_unit_test(cells_past_the_limit_are_only_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
