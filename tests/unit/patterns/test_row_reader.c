/* Which lines of a table are its rows. */
#include "patterns/trace/row_reader.h"
#include "support.h"

static struct arena arena;
static struct row_reader *reader;

/* The line and the id of each row, as in "2:a 3:b ". A failure shows as !. */
static const char *rows_in(const char *table) {
    struct failure failure = {{0}};
    reader = arena_allocate(&arena, 1, sizeof *reader);
    reader->text.stream = fmemopen((void *)table, strlen(table), "r");
    assert_true(row_reader_start(reader, &(struct column_wishes){0}, &failure));
    const char *rows = "";
    enum line_result result;
    while ((result = row_reader_next(reader, &failure)) == LINE_READ) {
        struct cell id = reader->cells.at[reader->table_shape.choice.columns[ROLE_ID]];
        rows = arena_format(&arena, "%s%zu:%.*s ", rows, reader->line, CELL_TEXT(id));
    }
    fclose(reader->text.stream);
    row_reader_free(reader);
    return result == LINE_BAD ? arena_format(&arena, "%s!", rows) : rows;
}

TEST(titles_units_comments_and_repeated_headers_are_no_rows) {
    assert_string_equal(rows_in("A match\n\ntime,id,x,y\ns,,m,m\n0,a,1,2\n# half time\n,,,\n"
                                "\xef\xbb\xbftime,id,x,y\ns,,m,m\n// 1,c,1,2\n1,b,1,2\n"),
                        "5:a 11:b ");
    assert_int_equal(reader->repeated_headers, 1);
    assert_string_equal(rows_in(" \n\n"), "");
}

TEST(a_row_that_only_looks_like_a_comment_or_units_is_kept) {
    assert_string_equal(rows_in("id,frame,x,y\n#12,0,1,2\n#no,row,at,all\n"), "2:#12 ");
    assert_string_equal(rows_in("frame,id,x,y\n0,a,1,2\n#REF!,b,1,2\n#1,c,1,2\ns,d,m,m\n"),
                        "2:a 3:b 5:d ");
}

TEST(a_quote_may_span_lines_but_must_end) {
    assert_string_equal(rows_in("frame,id,x,y\n0,a,1,2\n0,\"b\nc\",1,2\n0,d,1,2\n"),
                        "2:a 3:b c 5:d ");
    assert_string_equal(rows_in("frame,id,x,y\n0,a,1,2\n0,\"b,1,2\n0,c,1,2\n"), "2:a !");
}

static const char *table_of(size_t rows, const char *last) {
    const char *table = "frame,id,x,y\n";
    for (size_t i = 0; i < rows; i++) {
        table = arena_format(&arena, "%s0,%zu,1.25,2.25\n", table, i);
    }
    return arena_format(&arena, "%s%s", table, last);
}

TEST(a_last_line_is_left_out_wherever_it_is_cut) {
    const char last[] = "1,\"z\",1.25,-2.25";
    for (int length = 1; length < (int)sizeof last; length++) {
        bool is_whole = !last[length];
        rows_in(table_of(20, format_word("%.*s", length, last).text));
        assert_int_equal(reader->cut_off_line, is_whole ? 0 : 22);
        assert_int_equal(reader->shape.rows, 20 + is_whole);
    }
    /* Too few rows to show a format, and a line that has its end. */
    assert_non_null(strstr(rows_in(table_of(19, "1,z,1.25,2.2")), "21:z"));
    assert_non_null(strstr(rows_in(table_of(20, "1,z,1.25,2.2\n")), "22:z"));
}

TEST(no_row_is_lost_or_repeated_where_the_sample_ends) {
    for (size_t rows = SAMPLED_LINES - 2; rows <= SAMPLED_LINES + 1; rows++) {
        const char *expected = "";
        for (size_t i = 0; i < rows; i++) {
            expected = arena_format(&arena, "%s%zu:%zu ", expected, i + 2, i);
        }
        assert_string_equal(rows_in(table_of(rows, "\n1,z,1,2\n")),
                            arena_format(&arena, "%s%zu:z ", expected, rows + 3));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(titles_units_comments_and_repeated_headers_are_no_rows),
        cmocka_unit_test(a_row_that_only_looks_like_a_comment_or_units_is_kept),
        cmocka_unit_test(a_quote_may_span_lines_but_must_end),
        cmocka_unit_test(a_last_line_is_left_out_wherever_it_is_cut),
        cmocka_unit_test(no_row_is_lost_or_repeated_where_the_sample_ends),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
