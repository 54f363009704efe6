/* What the first lines of a table tell of its shape. */
#include "patterns/trace/table_shape.h"
#include "support.h"

static struct table_shape layout;

static bool lays_out(const char *table, const char *wished) {
    static struct sentence text;
    struct sampled_line lines[8];
    size_t count = 0;
    text = (struct sentence){{0}};
    SAY(&text, "%s", table);
    for (char *rest = text.text; rest; count++) {
        lines[count] = (struct sampled_line){text_split(&rest, '\n'), count + 1};
    }
    struct column_wishes wishes;
    struct failure failure = {{0}};
    assert_true(column_wishes_parse(&wishes, wished, &failure));
    return find_table_shape(&layout, lines, count, &wishes, &failure);
}

TEST(the_separator_the_first_row_and_the_columns_are_found) {
    const struct {
        const char *table;
        char separator;
        size_t width, first_row, columns[ROLE_Z];
        bool has_header, has_vectors;
    } cases[] = {
        {"0,1,2.5,3.5", ',', 4, 0, {0, 1, 2, 3}},
        {"0;1;2,5;3,5", ';', 4, 0, {0, 1, 2, 3}},
        {"0;squad,1,2,3,a;2;3", ';', 4, 0, {0, 1, 2, 3}},
        {"My game\n0  1  2,5  3.5", ' ', 4, 1, {0, 1, 2, 3}},
        {"One frame, or two\ny\tx\tid\tframe\n1\t2\ta b\t0", '\t', 4, 2, {3, 2, 1, 0}, true},
        {"# id frame x y\n1,0,2,3", ',', 4, 1, {1, 0, 2, 3}, true},
        {",frame,id,x,y\n0,0,1,2,3", ',', 5, 1, {1, 2, 3, 4}, true},
        {"frame,id,velocity,position\n0,1,(0, 0),(2, 3, 4)", ',', 7, 1, {0, 1, 4, 5}, true, true},
        {"frame;id;aim;x;y\n0;1;(0, 0);2;3", ';', 5, 1, {0, 1, 3, 4}, true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(lays_out(cases[i].table, NULL));
        assert_int_equal(layout.dialect.separator, cases[i].separator);
        assert_int_equal(layout.dialect.has_vectors, cases[i].has_vectors);
        assert_int_equal(layout.width, cases[i].width);
        assert_int_equal(layout.first_row, cases[i].first_row);
        assert_int_equal(layout.header != NULL, cases[i].has_header);
        assert_int_equal(layout.choice.assumes_frame_then_id, !cases[i].has_header);
        assert_memory_equal(layout.choice.columns, cases[i].columns, sizeof cases[i].columns);
    }
}

TEST(what_could_be_read_in_two_ways_is_refused) {
    assert_false(lays_out("no table\nat all", NULL));
    assert_false(lays_out("a,b,c,d\n0,1,2,3", NULL));
    assert_true(lays_out("a,b,c,d\n0,1,2,3", "frame=b,id=a,x=c,y=d"));
    assert_false(lays_out("0,0,1,2,3\n1,0,2,2,3\n2,1,1,2,3", NULL));
    assert_true(lays_out("0,0,1,2,3\n1,0,2,2,3\n2,1,1,2,3", "frame=1"));
    assert_true(lays_out("0,0,1,2,3\n0,1,2,2,3\n1,0,1,2,3", NULL));
}

TEST(doubts_are_passed_on) {
    assert_true(lays_out("time,id,x,y\n0,1,2,3", NULL) && layout.choice.frames_may_be_times);
    assert_true(lays_out("tick,id,x,y\n0,1,2,3", NULL) && !layout.choice.frames_may_be_times);
    assert_true(lays_out("# id a b c\n0 1 2 3", NULL) && layout.choice.comment_says_otherwise);
    assert_true(lays_out("# a id b c\n0 1 2 3", NULL) && !layout.choice.comment_says_otherwise);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_separator_the_first_row_and_the_columns_are_found),
        cmocka_unit_test(what_could_be_read_in_two_ways_is_refused),
        cmocka_unit_test(doubts_are_passed_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
