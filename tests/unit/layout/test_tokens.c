/* The tokens of preprocessed text, and their places. */
#include "layout/tokens.h"
#include "support.h"

static struct arena arena;

TEST(literals_are_one_token_whatever_they_hold) {
    const char *const cases[][2] = {
        {"u->pos.x--", "u|->|pos|.|x|--|"},
        {"a-->b+=c", "a|--|>|b|+|=|c|"},
        {"f(a,...)", "f|(|a|,|...|)|"},
        {"1.e-3f+.5-0x1p+2 1'000.x", "1.e-3f|+|.5|-|0x1p+2|1'000.x|"},
        {"\"u->\\\"x#\\\\\"y", "\"u->\\\"x#\\\\\"|y|"},
        {"'\"'.x '\\''", "'\"'|.|x|'\\''|"},
        {"u8R\"e(a)\"\n.x)e\".y", "u8R\"e(a)\"\n.x)e\"|.|y|"},
        {"COLOR\"(\"x", "COLOR|\"(\"|x|"},
        {"größe $a_1", "größe|$a_1|"},
        {"\"open\nx R\"(open", "\"open|x|R\"(open|"},
        {"a\n#pragma omp simd\nb", "a|b|"},
        {"a // b\nc /* d\n*/ e / f /* open", "a|c|e|/|f|"},
        {"#define a \\\r\n b\nc", "c|"},
        {" \n", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        token_list tokens = tokenize(cases[i][0], &arena);
        struct sentence joined = {{0}};
        FOR_EACH(token, tokens) {
            SAY(&joined, "%s|", token_text(token, &arena));
        }
        assert_string_equal(joined.text, cases[i][1]);
    }
}

TEST(line_markers_give_each_token_its_place) {
    token_list tokens = tokenize("# 7 \"my \\\"\\303\\251\\\\.c\"\n"
                                 "a\n\n#pragma once\nR\"(\n)\" b\n"
                                 "# 1 \"sys.h\" 1 3 4\nc\n"
                                 "# 20 \"mine.c\" 2\nd\n"
                                 "# 20 \"mine.c\" 3 4\nfrom_a_system_macro\n"
                                 "# 9 \"sys.h\" 2 3\ne",
                                 &arena);
    const struct {
        const char *file;
        size_t line;
        bool is_system;
    } places[] = {{"my \"é\\.c", 7}, {"my \"é\\.c", 10}, {"my \"é\\.c", 11}, {"sys.h", 1, true},
                  {"mine.c", 20},    {"mine.c", 20},     {"sys.h", 9, true}};
    assert_int_equal(tokens.count, COUNT_OF(places));
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        assert_string_equal(tokens.items[i].file, places[i].file);
        assert_int_equal(tokens.items[i].line, places[i].line);
        assert_int_equal(tokens.items[i].is_from_system_header, places[i].is_system);
    }
}

TEST(braces_are_matched_outside_literals) {
    token_list tokens = tokenize("fun { { '}' } \"}\" } x { y z", &arena);
    assert_int_equal(end_of_braces(&tokens, 0), 6);
    assert_int_equal(end_of_braces(&tokens, 2), 4);
    assert_int_equal(end_of_braces(&tokens, 7), 10);
    assert_true(token_is(tokens.items, "fun"));
    assert_false(token_is(tokens.items, "fu") || token_is(tokens.items, "fun "));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(literals_are_one_token_whatever_they_hold),
        cmocka_unit_test(line_markers_give_each_token_its_place),
        cmocka_unit_test(braces_are_matched_outside_literals),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
