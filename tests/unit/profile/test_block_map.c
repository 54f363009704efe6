/* The map of a program's blocks, against a plain list. */
#include "base/random.h"
#include "base/storage.h"
#include "profile/block_map.h"
#include "support.h"

enum { LARGEST_SMALL = 8 * SMALL_PAGE, STEPS = 1500 };

static struct arena arena;
static uint64_t removed_bytes;

static void count_removal(const struct memory_block *block) {
    removed_bytes += block->bytes;
}

static struct block_map *new_map(void) {
    struct block_map *map = arena_allocate(&arena, 1, sizeof *map);
    map->arena = &arena;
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
    assert_ptr_equal(search_blocks(map, address), found);
}

TEST(it_finds_what_a_plain_list_does) {
    static const size_t limits[] = {2, 16, 64, 300, 5000, (size_t)2 * LARGEST_SMALL};
    static struct plain_list list;
    struct random random = random_stream(1, "blocks");
    struct block_map *map = new_map();
    for (size_t step = 0; step < STEPS; step++) {
        /* Two regions that share their hints, and edges that often meet. */
        uint64_t start = (1 + random_below(&random, 2)) << 32;
        start += 64 * random_below(&random, 4000);
        start -= random_below(&random, 2);
        uint64_t bytes = 1 + random_below(&random, limits[random_below(&random, COUNT_OF(limits))]);
        bytes = random_chance(&random, 0.5) ? round_up(bytes, 64) : bytes;
        bool adds = random_chance(&random, 0.8);
        remove_from_list(&list, start, bytes);
        if (!adds || bytes > LARGEST_SMALL) {
            remove_blocks_in(map, start, bytes);
        }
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

TEST(a_large_block_hides_small_ones_and_replaces_large_ones) {
    struct block_map *map = new_map();
    struct memory_block *small = add_block(map, 0x101000, 16);
    struct memory_block *large = add_block(map, 0x100000, LARGEST_SMALL + 1);
    assert_ptr_equal(block_at(map, 0x101008), large);
    assert_int_equal(removed_bytes, 0);
    add_block(map, 0x100000 + LARGEST_SMALL, 1 << 20);
    assert_int_equal(removed_bytes, LARGEST_SMALL + 1);
    assert_ptr_equal(search_blocks(map, 0x101008), small);
    block_map_free(map);
}

TEST(a_record_that_is_used_again_has_another_serial) {
    struct block_map *map = new_map();
    struct memory_block *block = add_block(map, 0x1000, 16);
    uint32_t serial = block->serial;
    remove_block(map, block);
    assert_null(block_at(map, 0x1000));
    assert_ptr_equal(add_block(map, 0x1000, 16), block);
    assert_int_not_equal(block->serial, serial);
    block_map_free(map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_finds_what_a_plain_list_does),
        cmocka_unit_test(a_large_block_hides_small_ones_and_replaces_large_ones),
        cmocka_unit_test(a_record_that_is_used_again_has_another_serial),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
