/* A file that grows by appends, and is whole after each. */
#include "base/os/files.h"
#include "support.h"

#include <stdlib.h>
#include <unistd.h>

struct subject {
    struct word folder, path;
    struct growing_file file;
    char text[64];
};

static void assert_content(const char *path, const char *expected) {
    char *content = file_read(path, &(size_t){0}, &(struct failure){{0}});
    assert_non_null(content);
    assert_string_equal(content, expected);
    free(content);
}

static void append_and_check(struct subject *it, const char *more) {
    SAY(it, "%s", more);
    struct word content = format_word("%s]", it->text);
    assert_true(growing_file_update(&it->file, it->path.text, content.text, strlen(content.text), 1,
                                    &(struct failure){{0}}));
    assert_content(it->path.text, content.text);
}

static struct subject start(void) {
    struct subject it = {
        make_tree((const char *const[]){"file", "an older and much longer content", NULL})};
    it.path = format_word("%s/file", it.folder.text);
    return it;
}

TEST(it_is_whole_after_every_update_and_leaves_no_copy) {
    struct subject it = start();
    for (size_t i = 0; i < 6; i++) {
        append_and_check(&it, format_word(",%zu", i).text);
    }
    growing_file_close(&it.file);
    assert_int_equal(remove(it.path.text), 0);
    assert_int_equal(rmdir(it.folder.text), 0);
}

TEST(what_another_program_does_to_it_is_never_built_on) {
    struct subject it = start();
    for (size_t i = 0; i < 6; i++) {
        append_and_check(&it, ",a");
        if (i % 3 == 1) {
            assert_true(file_replace(it.path.text, "other", 5, &(struct failure){{0}}));
        } else if (i % 3 == 2) {
            remove(it.path.text);
        }
    }
    growing_file_close(&it.file);
    remove_tree(it.folder);
}

TEST(a_hard_link_keeps_what_it_linked) {
    struct subject it = start();
    struct word backup = format_word("%s/backup", it.folder.text);
    append_and_check(&it, "[1");
    assert_int_equal(link(it.path.text, backup.text), 0);
    for (size_t i = 0; i < 3; i++) {
        append_and_check(&it, ",2");
    }
    assert_content(backup.text, "[1]");
    growing_file_close(&it.file);
    remove_tree(it.folder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_whole_after_every_update_and_leaves_no_copy),
        cmocka_unit_test(what_another_program_does_to_it_is_never_built_on),
        cmocka_unit_test(a_hard_link_keeps_what_it_linked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
