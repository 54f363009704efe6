/* What `cacheduel cc` adds to a compiler's arguments, and what it leaves out. */
#include "base/toolchain.h"
#include "profile/compiler_call.h"
#include "support.h"

static struct arena arena;

/* In place of asking the compiler. */
// NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's name
bool __wrap_identify_compiler(const struct toolchain *toolchain, struct compiler_identity *identity,
                              struct failure *failure);
// NOLINTNEXTLINE(bugprone-reserved-identifier)
bool __wrap_identify_compiler(const struct toolchain *toolchain, struct compiler_identity *identity,
                              struct failure *failure) {
    *identity = (struct compiler_identity){strstr(toolchain->command, "clang") != NULL};
    return !text_equal(toolchain->command, "absent") || FAIL(failure, "absent");
}

/* With a space after each word. */
static const char *call_of(const char *compiler, const char *arguments) {
    text_list words = {0};
    struct command_line line = {0};
    assert_true(split_words(arguments, &words, &arena));
    assert_true(make_compiler_call(&line, compiler, strchr(compiler, '+') != NULL,
                                   &(struct names){words.items, words.count},
                                   &(struct failure){{0}}));
    const char *text = "";
    for (size_t i = 0; i < command_line_length(&line); i++) {
        text = arena_format(&arena, "%s%s ", text, command_line_word(&line, i));
    }
    command_line_free(&line);
    return text;
}

static const char *runtime_in(const char *call) {
    return arena_format(&arena, "%s%s", strstr(call, "/libtraced_program.a ") ? "common" : "",
                        strstr(call, "--wrap=main") ? " main" : "");
}

TEST(the_runtime_is_added_only_to_a_call_that_links) {
    const char *const cases[][2] = {
        {"a.c", "common main"},
        {"-x c -", "common main"},
        {"-MD -MF a.d a.c", "common main"},
        {"-Xlinker -S a.o", "common main"},
        {"-shared a.o -o a.so", "common"},
        {"-c a.c", ""},
        {"a.c -E", ""},
        {"-r a.o b.o", ""},
        {"a.h -o a.gch", ""},
        {"-x c-header a.inc", ""},
        {"-xc++-header a.inc", ""},
        {"-v -I include -o out", ""},
        {"-x", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(runtime_in(call_of("gcc", cases[i][0])), cases[i][1]);
    }
    assert_string_equal(runtime_in(call_of("g++", "a.o")), "common main");
}

TEST(a_response_file_says_what_the_call_is_for) {
    struct word root =
        make_tree((const char *const[]){"compile", "-c 'a b.c'\n", "link", "a.o -o a\n", NULL});
    const char *compiles = call_of("gcc", arena_format(&arena, "'@%s/compile'", root.text));
    const char *links = call_of("gcc", arena_format(&arena, "'@%s/link'", root.text));
    remove_tree(root);
    assert_string_equal(runtime_in(compiles), "");
    assert_string_equal(runtime_in(links), "common main");
}

TEST(the_users_arguments_come_before_the_runtime_and_the_flags_that_must_win) {
    const char *call = call_of("ccache gcc", "-flto -s a.o -static -Wl,--strip-all -lm");
    const char *users = strstr(call, " -flto a.o -lm ");
    assert_true(text_starts_with(call, "ccache gcc "));
    assert_non_null(users);
    assert_string_equal(runtime_in(users), "common main");
    assert_non_null(strstr(users, " -fno-lto "));
    assert_non_null(strstr(call_of("gcc", "-c -static a.c"), " -c -static a.c "));
}

TEST(each_compiler_gets_its_own_flags_and_a_question_gets_none) {
    assert_non_null(strstr(call_of("gcc", "-c a.c"), " -fvect-cost-model="));
    assert_null(strstr(call_of("gcc", "-c a.c"), " -mllvm "));
    assert_non_null(strstr(call_of("clang", "-c a.c"), " -fno-integrated-as "));
    assert_null(strstr(call_of("clang", "-c a.c"), " -fvect-cost-model="));
    assert_string_equal(call_of("gcc", "--version"), "gcc --version ");
    assert_false(make_compiler_call(&(struct command_line){0}, "absent", false, &(struct names){0},
                                    &(struct failure){{0}}));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_runtime_is_added_only_to_a_call_that_links),
        cmocka_unit_test(a_response_file_says_what_the_call_is_for),
        cmocka_unit_test(the_users_arguments_come_before_the_runtime_and_the_flags_that_must_win),
        cmocka_unit_test(each_compiler_gets_its_own_flags_and_a_question_gets_none),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
