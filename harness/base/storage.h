/* The harness's own memory. Variants never see it, and running out of it ends the process. */
#ifndef HARNESS_BASE_STORAGE_H
#define HARNESS_BASE_STORAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* The smallest page of any supported system. Layouts go by it, so that they are the same on all. */
enum { SMALL_PAGE = 4096, HUGE_PAGE = 2 << 20 };

/* Zeroed, and released with free. */
__attribute__((returns_nonnull)) void *must_allocate(size_t count, size_t size);
__attribute__((returns_nonnull)) void *must_copy(const void *array, size_t count, size_t size);

/* Whether the calling thread's call of malloc comes from this module. */
extern _Thread_local volatile bool harness_is_allocating;

_Noreturn void out_of_memory(void);

/* The handler runs in place of the usual message and exit, and must not return. */
void on_out_of_memory(void (*handler)(void));

/* The listener is told of every block that is allocated here or announced. */
void on_allocation(void (*listener)(void *context, const void *start, size_t bytes), void *context);
void announce_allocation(const void *start, size_t bytes);

/* Growing memory that starts on a cache line. Zero is a valid empty buffer. */
struct buffer {
    void *data;
    void *block;     /* from malloc, with the data somewhere near its start */
    size_t capacity; /* in bytes */
    size_t used;     /* by buffer_append */
};

/* Room for an array at the start. What the buffer held is lost if it has to grow. */
__attribute__((returns_nonnull)) void *buffer_reserve(struct buffer *buffer, size_t count,
                                                      size_t size);
/* Room for `bytes` after what was appended before, which is kept. */
__attribute__((returns_nonnull)) void *buffer_append(struct buffer *buffer, size_t bytes);
void buffer_free(struct buffer *buffer);

static inline size_t size_min(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t size_max(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline size_t divide_up(size_t value, size_t divisor) {
    return (value + divisor - 1) / divisor;
}

static inline size_t round_up(size_t value, size_t multiple) {
    return divide_up(value, multiple) * multiple;
}

static inline uint64_t greatest_common_divisor(uint64_t a, uint64_t b) {
    return b ? greatest_common_divisor(b, a % b) : a;
}

/* In a list that is sorted by a uint64_t at the start of each item: the last item where that is no
 * more than `key`, or NULL. */
#define LAST_UP_TO(list, key)                                                                      \
    ((__typeof__((list).items))last_up_to((list).items, (list).count, sizeof *(list).items, key))
void *last_up_to(void *items, size_t count, size_t size, uint64_t key);

/* For qsort. */
static inline int compare_u64(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

#endif
