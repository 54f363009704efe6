/* The map of a program's blocks, against a plain list. */
#include "base/arena.h"
#include "base/random.h"
#include "base/storage.h"
#include "profile/block_map.h"
#include "support.h"

enum { STEPS = 1500 };

static struct arena arena;
static uint64_t removed_bytes;

static void count_removal(const struct memory_block *block) {
    removed_bytes += block->bytes;
}

static struct block_map *new_map(void) {
    struct block_map *map = arena_allocate(&arena, 1, sizeof *map);
    map->on_removal = count_removal;
    removed_bytes = 0;
    return map;
}

struct plain_list {
    struct range_of_bytes {
        uint64_t start, bytes; /* 0 bytes once it is removed */
    } blocks[STEPS];
    size_t count;
    uint64_t removed_bytes;
};

static void remove_from_list(struct plain_list *list, uint64_t start, uint64_t bytes) {
    for (struct range_of_bytes *it = list->blocks; it < list->blocks + list->count; it++) {
        if (it->start < start + bytes && start < it->start + it->bytes) {
            list->removed_bytes += it->bytes;
            it->bytes = 0;
        }
    }
}

static void check_address(struct block_map *map, const struct plain_list *list, uint64_t address) {
    struct range_of_bytes expected = {0};
    for (const struct range_of_bytes *it = list->blocks; it < list->blocks + list->count; it++) {
        expected = it->start <= address && address < it->start + it->bytes ? *it : expected;
    }
    const struct memory_block *found = block_at(map, address);
    assert_int_equal(found ? found->start : 0, expected.start);
    assert_int_equal(found ? found->bytes : 0, expected.bytes);
}

TEST(it_finds_what_a_plain_list_does) {
    static const size_t limits[] = {2, 16, 64, 300, 5000, 100000};
    static struct plain_list list;
    struct random random = random_stream(1, "blocks");
    struct block_map *map = new_map();
    for (size_t step = 0; step < STEPS; step++) {
        /* Two distant regions, and edges that often meet. */
        uint64_t start = (1 + random_below(&random, 2)) << 32;
        start += 64 * random_below(&random, 4000);
        start -= random_below(&random, 2);
        uint64_t bytes = 1 + random_below(&random, limits[random_below(&random, COUNT_OF(limits))]);
        bytes = random_chance(&random, 0.5) ? round_up(bytes, 64) : bytes;
        bool adds = random_chance(&random, 0.8);
        remove_from_list(&list, start, bytes);
        remove_blocks_in(map, start, bytes);
        if (adds) {
            add_block(map, start, bytes);
            list.blocks[list.count++] = (struct range_of_bytes){start, bytes};
        }
        assert_int_equal(removed_bytes, list.removed_bytes);
        struct range_of_bytes earlier = list.blocks[random_below(&random, list.count)];
        const uint64_t edges[] = {start, start + bytes, earlier.start,
                                  earlier.start + earlier.bytes};
        for (size_t i = 0; i < COUNT_OF(edges); i++) {
            check_address(map, &list, edges[i] - 1);
            check_address(map, &list, edges[i]);
        }
    }
    block_map_free(map);
}

TEST(the_later_of_two_blocks_wins_and_replaces_one_of_its_own_size) {
    struct block_map *map = new_map();
    struct memory_block *stale = add_block(map, 0x101000, 16);
    struct memory_block *pool = add_block(map, 0x100000, 1 << 20);
    struct memory_block *carved = add_block(map, 0x100000, 24);
    assert_ptr_equal(block_at(map, 0x101008), pool);
    assert_ptr_equal(block_at(map, 0x100010), carved);
    assert_ptr_equal(block_starting_at(map, 0x100000), carved);
    assert_int_equal(removed_bytes, 0);
    add_block(map, 0x180000, 1 << 20);
    assert_int_equal(removed_bytes, 1 << 20);
    assert_ptr_equal(block_at(map, 0x101008), stale);
    block_map_free(map);
}

TEST(the_largest_block_is_found_at_both_ends) {
    struct block_map *map = new_map();
    struct memory_block *block = add_block(map, 0x1000, LARGEST_BLOCK);
    assert_ptr_equal(block_at(map, 0x1000), block);
    assert_ptr_equal(block_at(map, 0xfff + LARGEST_BLOCK), block);
    assert_null(block_at(map, 0x1000 + LARGEST_BLOCK));
    block_map_free(map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_finds_what_a_plain_list_does),
        cmocka_unit_test(the_later_of_two_blocks_wins_and_replaces_one_of_its_own_size),
        cmocka_unit_test(the_largest_block_is_found_at_both_ends),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
