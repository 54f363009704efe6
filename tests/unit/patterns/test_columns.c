/* Which column gets which role. */
#include "base/random.h"
#include "patterns/trace/columns.h"
#include "support.h"

typedef bool column_chooser(size_t *, const struct cells *, const struct column_wishes *,
                            struct failure *);

/* The columns of frame, id, x, y and z, from 1. */
static const char *chosen(column_chooser *chooser, const char *row, const char *wished) {
    static struct cells cells;
    static char places[ROLE_COUNT + 1];
    struct column_wishes wishes;
    struct failure failure = {{0}};
    size_t columns[ROLE_COUNT];
    cells_split(&cells, row, (struct dialect){','});
    assert_true(column_wishes_parse(&wishes, wished, &failure));
    if (!chooser(columns, &cells, &wishes, &failure)) {
        return "refused";
    }
    for (size_t role = 0; role < ROLE_COUNT; role++) {
        places[role] = (char)(columns[role] == NO_COLUMN ? '-' : '1' + columns[role]);
    }
    return places;
}

TEST(headings_fit_whatever_their_case_punctuation_and_unit) {
    const struct {
        const char *heading;
        enum column_role role;
        enum fit fit;
    } cases[] = {{"Frame No.", ROLE_FRAME, FIT_USUAL},
                 {"Time (s)", ROLE_FRAME, FIT_LAST_RESORT},
                 {"time_s", ROLE_FRAME, FIT_RARE},
                 {"frame_ms", ROLE_FRAME, FIT_NONE},
                 {"Pos.X [m]", ROLE_X, FIT_USUAL},
                 {"Pos.X", ROLE_Y, FIT_NONE},
                 {"x/m", ROLE_X, FIT_RARE},
                 {"vel_x", ROLE_X, FIT_NONE},
                 {"name", ROLE_ID, FIT_LAST_RESORT},
                 {"", ROLE_X, FIT_NONE}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct cell heading = {cases[i].heading, strlen(cases[i].heading)};
        assert_int_equal(heading_fit(heading, cases[i].role), cases[i].fit);
    }
}

TEST(the_best_heading_wins_wherever_it_stands) {
    static const char *const headings[] = {"tick", "entity", "pos_x", "pos_y", "pos_z",
                                           "time", "name",   "px",    "health"};
    struct random random = random_stream(1, "columns");
    for (size_t turn = 0; turn < 100; turn++) {
        uint32_t order[COUNT_OF(headings)] = {0};
        char row[99] = "", expected[COUNT_OF(headings)] = "";
        random_permutation(&random, order, COUNT_OF(order));
        for (size_t i = 0; i < COUNT_OF(order); i++) {
            text_append(row, sizeof row, "%s,", headings[order[i]]);
            expected[order[i]] = (char)('1' + i);
        }
        expected[ROLE_COUNT] = '\0';
        assert_string_equal(chosen(columns_by_heading, row, NULL), expected);
    }
}

TEST(a_doubt_is_refused_until_a_wish_settles_it) {
    const char *const cases[][3] = {
        {"frame,id,x,y", NULL, "1234-"},
        {"frame,tick,id,x,y", NULL, "refused"},
        {"frame,tick,id,x,y", "frame=tick", "2345-"},
        {"frame,who,x,y", NULL, "refused"},
        {"frame,who,x,y", "id=2", "1234-"},
        {"frame,id,x,y,z", "y=z", "1235-"},
        {"frame,id,pos_x,pos_y,pos_z", "y=z,z=y", "12354"},
        {"frame,id,X,x,y", "x=X", "1235-"},
        {"frame,id,x,y", "z=height", "refused"},
        {"frame,id,x,y", "x=5", "refused"},
        {"frame,id,x,y", "x=3,y=3", "refused"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(chosen(columns_by_heading, cases[i][0], cases[i][1]), cases[i][2]);
    }
}

TEST(without_a_header_only_the_usual_order_is_assumed) {
    const char *const cases[][3] = {
        {"0,1,2,3", NULL, "1234-"},       {"0,1,2,3,4", NULL, "12345"},
        {"0,1,2,3,red", NULL, "1234-"},   {"0,1,2,3,4", "y=z", "1235-"},
        {"0,1,2,3,4,5", NULL, "refused"}, {"0,1,2,3,4,5", "frame=6,id=1,x=2,y=4", "6124-"},
        {"0,1,2,3", "id=1", "refused"},   {"0,1,2,3", "id=who", "refused"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(chosen(columns_by_place, cases[i][0], cases[i][1]), cases[i][2]);
    }
}

TEST(a_wish_names_a_role_once_and_gives_it_a_value) {
    const char *const bad[] = {"", "x", "x=", "w=1", "fram=1", "x=1,x=2", "x=1,", "=1"};
    struct column_wishes wishes;
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_false(column_wishes_parse(&wishes, bad[i], &(struct failure){{0}}));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(headings_fit_whatever_their_case_punctuation_and_unit),
        cmocka_unit_test(the_best_heading_wins_wherever_it_stands),
        cmocka_unit_test(a_doubt_is_refused_until_a_wish_settles_it),
        cmocka_unit_test(without_a_header_only_the_usual_order_is_assumed),
        cmocka_unit_test(a_wish_names_a_role_once_and_gives_it_a_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
