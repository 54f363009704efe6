/* What is visited when all the data of a process is evicted. */
#include "base/os/pages.h"
#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { BYTES = 1 << 20 };

struct search {
    const char *wanted;
    size_t visits;
};

static void look_for(void *context, const void *start, size_t bytes) {
    struct search *search = context;
    search->visits += (uintptr_t)search->wanted - (uintptr_t)start < bytes;
}

static size_t visits_of(const void *wanted) {
    struct search search = {wanted};
    pages_visit_process(look_for, &search);
    return search.visits;
}

static _Thread_local volatile char per_thread;

TEST(heap_mappings_and_thread_local_data_are_visited_where_they_were_touched) {
    volatile char *block = malloc(100);
    volatile char *pages = pages_map(BYTES, false);
    *block = *pages = per_thread = 1;
    assert_int_equal(visits_of((void *)block), 1);
    assert_int_equal(visits_of((void *)pages), 1);
    assert_int_equal(visits_of((void *)&per_thread), 1);
    mprotect((void *)pages, BYTES, PROT_NONE);
    assert_int_equal(visits_of((void *)pages), 0);
    pages_unmap((void *)pages, BYTES);
    free((void *)block);
}

TEST(only_the_files_that_are_mapped_later_and_read_are_visited) {
    pages_remember_files();
    FILE *file = tmpfile();
    fputs("an asset", file);
    fflush(file);
    void *asset = mmap(NULL, 8, PROT_READ, MAP_PRIVATE, fileno(file), 0);
    assert_int_equal(visits_of(asset), 0);
    assert_int_equal(*(volatile char *)asset, 'a');
    assert_int_equal(visits_of(asset), 1);
    assert_int_equal(visits_of("a constant of the harness"), 0);
    munmap(asset, 8);
    fclose(file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(heap_mappings_and_thread_local_data_are_visited_where_they_were_touched),
        cmocka_unit_test(only_the_files_that_are_mapped_later_and_read_are_visited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
