/* The same types and lines are read from the output of each compiler, be it ELF or PE. */
#include "base/debug/debug_types.h"
#include "base/debug/source_lines.h"
#include "base/storage.h"
#include "support.h"

#include <stdlib.h>

/* The header's code comes first, so that its lines are those of the line table's default file. */
static const char *const sources[] = {
    "squared.h", "static inline int squared(volatile int *x) { return *x * *x; }\n", "game.c",
    "#include \"squared.h\"\n"
    "struct unit { char team; int health; unsigned mood : 3, rank : 5; float at[2][3]; };\n"
    "struct unit units[4];\n"
    "int score(volatile int *x) { return squared(x) + units[1].health; }\n"
    "int main(void) { return 0; }\n",
    NULL};

enum { IMAGE_BYTES = 1 << 17 };

static const uint64_t pe_image_base = 0x140000000;

/* Skips the test if the compiler is missing. */
static struct debug_file *open_built_by(const char *compiler, const char *flags) {
    if (system(format_word("command -v %s >/dev/null", compiler).text) != 0) {
        skip();
    }
    struct word folder = make_tree(sources);
    struct sentence command = {{0}};
    SAY(&command, "cd %s && %s -O2 -g -fPIE -pie %s game.c -o game.exe", folder.text, compiler,
        flags);
    assert_int_equal(system(command.text), 0);
    struct debug_file *file =
        debug_file_open(format_word("%s/game.exe", folder.text).text, &(struct failure){{0}});
    remove_tree(folder);
    return file;
}

static void assert_member(const struct debug_member *member, const char *name, size_t bit_offset,
                          size_t bit_width) {
    assert_string_equal(member->name, name);
    assert_int_equal(member->bit_offset, bit_offset);
    assert_int_equal(member->bit_width, bit_width);
}

static void assert_fields(const struct debug_file *file, uint64_t base) {
    struct arena arena = {0};
    debug_id type = 0;
    for (uint64_t address = base; !type && address < base + IMAGE_BYTES; address++) {
        const struct debug_global *global = debug_global_at(file, address);
        if (global && text_equal(debug_name(file, global->id, &arena), "units")) {
            assert_int_equal(global->bytes, 4 * 36);
            type = global->type;
        }
    }
    assert_int_not_equal(type, 0);
    const struct debug_type *unit = read_debug_type(file, type)->target;
    assert_int_equal(unit->members.count, 5);
    assert_member(&unit->members.items[1], "health", 32, 0);
    assert_member(&unit->members.items[3], "rank", 67, 5);
    assert_member(&unit->members.items[4], "at", 96, 0);
    assert_string_equal(type_title(unit->members.items[4].type, false, &arena), "float[2][3]");
    arena_free(&arena);
}

static void assert_frame(const struct source_frame *frame, const char *function, const char *file,
                         int line) {
    assert_string_equal(frame->function, function);
    assert_string_equal(path_basename(frame->file), file);
    assert_int_equal(frame->line, line);
}

static void assert_inlined_line(const struct debug_file *file, uint64_t base) {
    size_t inlined_bytes = 0;
    for (uint64_t address = base; address < base + IMAGE_BYTES; address++) {
        struct source_frames frames = source_frames_at(file, address);
        if (frames.count == 2 && text_equal(frames.compiled, "game.c")) {
            assert_frame(&frames.items[0], "squared", "squared.h", 1);
            assert_frame(&frames.items[1], "score", "game.c", 4);
            inlined_bytes++;
        }
    }
    assert_int_not_equal(inlined_bytes, 0);
}

static void assert_is_read(const char *compiler, uint64_t base) {
    static const char *const versions[] = {"-gdwarf-4", "-gdwarf-5 -ffunction-sections"};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        struct debug_file *file = open_built_by(compiler, versions[i]);
        assert_non_null(file);
        assert_fields(file, base);
        assert_inlined_line(file, base);
        debug_file_close(file);
    }
}

TEST(fields_and_inlined_lines_are_read_from_a_pe_file) {
    assert_is_read("x86_64-w64-mingw32-gcc-posix", pe_image_base);
}

TEST(fields_and_inlined_lines_are_read_from_gcc) {
    assert_is_read("gcc", 0);
}

TEST(fields_and_inlined_lines_are_read_from_clang) {
    assert_is_read("clang", 0);
}

/* With no padding between the functions, a byte without a line would be a gap. */
TEST(an_epilogue_that_clang_marks_has_a_line) {
    struct debug_file *file = open_built_by("clang-19", "-Os -fno-omit-frame-pointer");
    size_t stretches = 0;
    for (uint64_t address = 1; address < IMAGE_BYTES; address++) {
        stretches += source_frames_at(file, address).count > 0 &&
                     source_frames_at(file, address - 1).count == 0;
    }
    assert_int_equal(stretches, 1);
    debug_file_close(file);
}

TEST(the_last_optimizing_flag_counts) {
    struct debug_file *fast = open_built_by("gcc", ""), *slow = open_built_by("gcc", "-O0");
    assert_true(was_optimized(fast));
    assert_false(was_optimized(slow));
    debug_file_close(fast);
    debug_file_close(slow);
}

TEST(a_stripped_file_is_refused) {
    assert_null(open_built_by("gcc", "-s"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_and_inlined_lines_are_read_from_a_pe_file),
        cmocka_unit_test(fields_and_inlined_lines_are_read_from_gcc),
        cmocka_unit_test(fields_and_inlined_lines_are_read_from_clang),
        cmocka_unit_test(an_epilogue_that_clang_marks_has_a_line),
        cmocka_unit_test(the_last_optimizing_flag_counts),
        cmocka_unit_test(a_stripped_file_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
