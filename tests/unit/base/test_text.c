#include "support.h"

TEST(figures_keep_three_significant_digits) {
    assert_string_equal(format_figure(0.012345).text, "0.0123");
    assert_string_equal(format_figure(0.5).text, "0.500");
    assert_string_equal(format_figure(0.99996).text, "1.00");
    assert_string_equal(format_figure(9.9949).text, "9.99");
    assert_string_equal(format_figure(99.96).text, "100");
    assert_string_equal(format_figure(1234567.8).text, "1,234,568");
}

TEST(counts_take_suffixes_and_nothing_else) {
    const struct {
        const char *text;
        double count;
    } good[] = {{"0", 0}, {"64k", 64000}, {"1.1k", 1100}, {"1M", 1e6}, {"2e3", 2000}};
    const char *const bad[] = {"",   "k",    "1.5", "-1",  "1m",    "1kk",
                               " 1", "0x10", "inf", "nan", "1e999", "1,000"};
    double count = 0;
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        assert_true(parse_count(good[i].text, &count));
        assert_near(count, good[i].count, 0);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_false(parse_count(bad[i], &count));
    }
}

TEST(times_are_taken_as_people_type_them) {
    const struct {
        const char *text;
        double seconds;
    } good[] = {{"500us", 5e-4}, {"500\u00b5s", 5e-4}, {"500 \u03bcs", 5e-4},
                {"2 ms", 2e-3},  {"2\u00a0MS", 2e-3},  {"1.5s", 1.5},
                {"80ns", 8e-8},  {"50fps", 0.02},      {"125 Hz", 8e-3}};
    const char *const bad[] = {"", "2", "2 ", "ms", "2,5ms", "2m", "2 ms x", "0fps"};
    double seconds = 0;
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        assert_true(parse_duration(good[i].text, &seconds));
        assert_near(seconds, good[i].seconds, 1e-15);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_false(parse_duration(bad[i], &seconds));
    }
}

TEST(arguments_are_quoted_for_the_shell) {
    char command[64] = "";
    text_append_argument(command, sizeof command, "a.csv");
    text_append_argument(command, sizeof command, "it's $HOME");
    assert_string_equal(command, " a.csv 'it'\\''s $HOME'");
}

TEST(only_printable_utf8_survives) {
    char text[] = "é플\xff \xc0\x80 \xed\xa0\x80 \033[ \xe2\x82";
    text_make_printable(text);
    assert_string_equal(text, "é플? ?? ??? ?[ ??");
}

TEST(absolute_paths_lose_their_folders) {
    const char *const cases[][2] = {
        {"/srv/game/a.dat", "a.dat"},
        {"cannot open /home/al ice/my game/a.dat: I/O error", "cannot open a.dat: I/O error"},
        {"copy [/home/a/b] [/home/a/c]", "copy [b] [c]"},
        {"'/mnt/o'brien/Games (x86)/a' is 3/4 full", "'a' is 3/4 full"},
        {"sort<(lambda at /src/a.cpp:3:4), (lambda at /src/b.h:5:6)>",
         "sort<(lambda at a.cpp:3:4), (lambda at b.h:5:6)>"},
        {"path=~/work/a.c, -I/opt/sdk/include", "path=a.c, -Iinclude"},
        {"no map in /home/alice, or in file:///home/alice/maps/", "no map in ~, or in file:"},
        {"L1=48K/12, a / b, km/h, ../src/a.c", "L1=48K/12, a / b, km/h, ../src/a.c"},
        {"</b>", "</b>"},
        {"under /sys/devices/system/cpu", "under /sys/devices/system/cpu"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[99] = "";
        text_append(text, sizeof text, "%s", cases[i][0]);
        text_remove_folders(text);
        assert_string_equal(text, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(figures_keep_three_significant_digits),
        cmocka_unit_test(counts_take_suffixes_and_nothing_else),
        cmocka_unit_test(times_are_taken_as_people_type_them),
        cmocka_unit_test(arguments_are_quoted_for_the_shell),
        cmocka_unit_test(only_printable_utf8_survives),
        cmocka_unit_test(absolute_paths_lose_their_folders),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
