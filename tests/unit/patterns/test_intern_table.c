/* The indices of ids, against a plain list. */
#include "base/random.h"
#include "patterns/trace/intern_table.h"
#include "support.h"

#include <stdlib.h>

TEST(each_id_keeps_the_index_of_its_first_mention) {
    struct random random = random_stream(1, "ids");
    struct intern_table table = {0};
    struct arena texts = {0};
    text_list seen = {0};
    for (size_t turn = 0; turn < 2000; turn++) {
        size_t number = random_below(&random, 300);
        bool is_name = random_chance(&random, 0.5);
        const char *text = arena_format(&texts, "%zu%c", number, is_name ? 'a' : '#');
        uint32_t index = is_name
                             ? intern_table_add_name(&table, (struct cell){text, strlen(text) - 1})
                             : intern_table_add_number(&table, (uint64_t)number << 40);
        assert_int_equal(index, add_if_new(&texts, &seen, text));
        assert_int_equal(table.count, seen.count);
    }
    intern_table_free(&table);
    arena_free(&texts);
}

TEST(a_number_is_not_the_name_whose_digest_it_equals) {
    struct intern_table table = {0};
    assert_int_equal(intern_table_add_name(&table, (struct cell){"a", 1}), 0);
    assert_int_equal(intern_table_add_number(&table, intern_table_at(&table, 0)->key), 1);
    intern_table_free(&table);
}

TEST(sorting_puts_numbers_before_names_and_says_where_each_went) {
    struct intern_table table = {0};
    intern_table_add_name(&table, (struct cell){"bob", 3});
    intern_table_add_number(&table, UINT64_MAX);
    intern_table_add_name(&table, (struct cell){"bob", 2});
    intern_table_add_number(&table, 10);
    intern_table_add_number(&table, 9);
    uint32_t *places = intern_table_sort(&table);
    assert_memory_equal(places, ((uint32_t[]){4, 2, 3, 1, 0}), 5 * sizeof *places);
    assert_string_equal(intern_table_at(&table, 3)->name, "bo");
    free(places);
    intern_table_free(&table);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_id_keeps_the_index_of_its_first_mention),
        cmocka_unit_test(a_number_is_not_the_name_whose_digest_it_equals),
        cmocka_unit_test(sorting_puts_numbers_before_names_and_says_where_each_went),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
