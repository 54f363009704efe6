#include "base/random.h"
#include "race/worker/heap.h"
#include "support.h"

#include <pthread.h>
#include <stdlib.h>

enum { BLOCKS = 10000, BLOCK = 32 };

struct placement {
    double adjacent; /* the share of blocks that directly follow the one before */
    double spread;   /* the span of addresses over the bytes held */
};

static struct placement place_blocks(enum heap_mode mode) {
    struct heap_settings settings = {mode, 1, SIZE_MAX, {.linear_bytes = (size_t)BLOCKS * BLOCK}};
    settings.expected.small_blocks[BLOCK / HEAP_GRANULE - 1] = BLOCKS;
    struct heap *heap = heap_create(&settings);
    uintptr_t previous = 0;
    uintptr_t lowest = UINTPTR_MAX;
    uintptr_t highest = 0;
    double adjacent = 0;
    for (size_t i = 0; i < BLOCKS; i++) {
        uintptr_t block = (uintptr_t)cd_allocate(heap_allocator(heap), 1, BLOCK);
        adjacent += block == previous + BLOCK;
        lowest = size_min(lowest, block);
        highest = size_max(highest, block);
        previous = block;
    }
    heap_destroy(heap);
    return (struct placement){adjacent / (BLOCKS - 1),
                              (double)(highest + BLOCK - lowest) / BLOCKS / BLOCK};
}

TEST(the_mode_decides_the_order_of_addresses) {
    struct placement fresh = place_blocks(HEAP_FRESH);
    struct placement aged = place_blocks(HEAP_AGED);
    struct placement shuffled = place_blocks(HEAP_SHUFFLED);
    assert_near(fresh.adjacent, 1, 0);
    assert_near(fresh.spread, 1, 0);
    assert_near(aged.adjacent, 0.5, 0.03);
    assert_near(aged.spread, 2, 0.1);
    assert_near(shuffled.adjacent, 0, 0.002);
    assert_near(shuffled.spread, 1, 0.01);
}

struct block {
    unsigned char *start;
    size_t bytes;
};

static struct block sought;
static bool covered;

static void look_for_block(void *context, const void *start, size_t bytes) {
    (void)context;
    covered |= (uintptr_t)start <= (uintptr_t)sought.start &&
               (uintptr_t)sought.start + sought.bytes <= (uintptr_t)start + bytes;
}

static void churn(enum heap_mode mode) {
    struct heap *heap = heap_create(&(struct heap_settings){mode, 2, .limit = SIZE_MAX});
    const struct cd_allocator *allocator = heap_allocator(heap);
    struct random random = {mode};
    struct block blocks[200] = {0};
    size_t held = 0;
    for (size_t step = 0; step < 20000; step++) {
        size_t index = random_below(&random, COUNT_OF(blocks));
        struct block *block = &blocks[index];
        for (size_t i = 0; i < block->bytes; i++) {
            assert_true(block->start[i] == index);
        }
        cd_release(allocator, block->start, block->bytes, 1);
        held -= block->bytes;

        size_t alignment = (size_t)1 << random_below(&random, 8);
        block->bytes = 1 + random_below(&random, (size_t)1 << random_below(&random, 14));
        block->start = memset(cd_allocate_aligned(allocator, block->bytes, 1, alignment),
                              (int)index, block->bytes);
        held += block->bytes;
        assert_int_equal((uintptr_t)block->start % alignment, 0);
        assert_int_equal(heap_usage(heap)->bytes, held);
        sought = *block;
        covered = false;
        heap_visit(heap, look_for_block, NULL);
        assert_true(covered);
    }
    heap_destroy(heap);
}

TEST(blocks_are_aligned_apart_counted_and_evictable) {
    churn(HEAP_FRESH);
    churn(HEAP_AGED);
    churn(HEAP_SHUFFLED);
}

TEST(an_emptied_heap_starts_over) {
    struct heap *heap = heap_create(&(struct heap_settings){HEAP_FRESH, 3, .limit = SIZE_MAX});
    const struct cd_allocator *allocator = heap_allocator(heap);
    void *first = cd_allocate(allocator, 1, BLOCK);
    void *second = cd_allocate(allocator, 1, BLOCK);
    cd_release(allocator, first, 1, BLOCK);
    cd_release(allocator, second, 1, BLOCK);
    assert_ptr_equal(cd_allocate(allocator, 1, BLOCK), first);
    assert_int_equal(heap_usage(heap)->peak_bytes, 2 * BLOCK);
    heap_destroy(heap);
}

TEST(the_limit_is_kept) {
    struct heap *heap = heap_create(&(struct heap_settings){HEAP_AGED, 4, .limit = 1 << 20});
    assert_null(cd_allocate(heap_allocator(heap), SIZE_MAX, 1));
    size_t blocks = 0;
    while (cd_allocate(heap_allocator(heap), 1, BLOCK)) {
        blocks++;
    }
    assert_true(heap_usage(heap)->exhausted);
    assert_in_range(blocks * BLOCK, 1 << 18, 1 << 20);
    heap_destroy(heap);
}

__attribute__((no_sanitize("address"))) static void write_unchecked(volatile char *byte) {
    *byte = 0;
}

static size_t overrun_found(enum heap_mode mode, size_t bytes, size_t past) {
    struct heap *heap =
        heap_create(&(struct heap_settings){mode, 1, SIZE_MAX, .purpose = HEAP_VERIFIED});
    char *block = cd_allocate_aligned(heap_allocator(heap), bytes, 1, bytes % 64 ? 16 : 64);
    assert_int_equal((uintptr_t)block % (bytes % 64 ? 16 : 64), 0);
    write_unchecked(block + bytes - 1 + past);
    cd_release(heap_allocator(heap), block, bytes, 1);
    size_t found = heap_usage(heap)->overrun_block_bytes;
    heap_destroy(heap);
    return found;
}

TEST(a_write_just_past_a_block_of_any_size_is_found) {
    for (size_t bytes = 1; bytes < 5000; bytes += bytes < 300 ? 1 : 97) {
        enum heap_mode mode = (enum heap_mode)(bytes % 3);
        assert_int_equal(overrun_found(mode, bytes, 0), 0);
        assert_int_equal(overrun_found(mode, bytes, 1), bytes);
        assert_int_equal(overrun_found(mode, bytes, 16), bytes);
    }
}

/* Returns NULL if a block of its own was handed to another thread too. */
static void *allocate_and_release(void *heap) {
    const struct cd_allocator *allocator = heap_allocator(heap);
    void *result = heap;
    for (size_t round = 0; round < 20000; round++) {
        void **blocks[8];
        for (size_t i = 0; i < COUNT_OF(blocks); i++) {
            blocks[i] = cd_allocate(allocator, 1, BLOCK);
            *blocks[i] = (void *)&blocks[i];
        }
        for (size_t i = 0; i < COUNT_OF(blocks); i++) {
            result = *blocks[i] == (void *)&blocks[i] ? result : NULL;
            cd_release(allocator, (void *)blocks[i], 1, BLOCK);
        }
    }
    return result;
}

TEST(threads_may_share_the_allocator) {
    struct heap *heap = heap_create(&(struct heap_settings){HEAP_AGED, 1, SIZE_MAX});
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, allocate_and_release, heap), 0);
    }
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *result = NULL;
        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
    assert_int_equal(heap_usage(heap)->blocks, 0);
    assert_int_equal(heap_usage(heap)->bytes, 0);
    heap_destroy(heap);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_mode_decides_the_order_of_addresses),
        cmocka_unit_test(blocks_are_aligned_apart_counted_and_evictable),
        cmocka_unit_test(an_emptied_heap_starts_over),
        cmocka_unit_test(the_limit_is_kept),
        cmocka_unit_test(a_write_just_past_a_block_of_any_size_is_found),
        cmocka_unit_test(threads_may_share_the_allocator),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
