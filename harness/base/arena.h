/* An arena allocator and growing lists, for data of many small parts that are all freed together.
 */
#ifndef HARNESS_BASE_ARENA_H
#define HARNESS_BASE_ARENA_H

#include <stddef.h>
#include <stdlib.h>

/* Zero is valid and empty. */
struct arena {
    struct arena_block *blocks;
};

/* Zeroed. */
__attribute__((returns_nonnull)) void *arena_allocate(struct arena *arena, size_t count,
                                                      size_t size);
__attribute__((returns_nonnull)) void *arena_copy(struct arena *arena, const void *item,
                                                  size_t size);

/* A copy in printable UTF-8, or NULL if the text is NULL or empty. */
const char *arena_text(struct arena *arena, const char *text);
/* The path as it is if it is absolute, and else within the folder. */
const char *path_within(struct arena *arena, const char *folder, const char *path);

__attribute__((returns_nonnull, format(printf, 2, 3))) char *arena_format(struct arena *arena,
                                                                          const char *format, ...);

/* Moves all that `other` holds into `arena`. */
void arena_adopt(struct arena *arena, struct arena *other);
void arena_free(struct arena *arena);

/* Zero is a valid empty list. Appending may move the items. */
// NOLINTBEGIN(bugprone-macro-parentheses): these take types and names
#define LIST_OF(type)                                                                              \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

#define FOR_EACH(item, list)                                                                       \
    for (__typeof__(&*(list).items) item = (list).items;                                           \
         item && item < (list).items + (list).count; item++)
// NOLINTEND(bugprone-macro-parentheses)

/* Adds a zeroed item, and evaluates to its address. */
#define LIST_APPEND(arena, list)                                                                   \
    ((__typeof__((list).items))arena_append(arena, &(list), sizeof(__typeof__(*(list).items))))

/* Forgets the items, as when their arena has been freed. */
#define LIST_RESET(list) ((list).items = NULL, (list).count = (list).capacity = 0)

#define LIST_SORT(list, compare)                                                                   \
    ((list).count > 1 ? qsort((list).items, (list).count, sizeof *(list).items, compare) : (void)0)

/* For LIST_APPEND. `list` is any LIST_OF items of that size. */
__attribute__((returns_nonnull)) void *arena_append(struct arena *arena, void *list, size_t size);

/* The layout that all lists share. */
typedef LIST_OF(char) untyped_list;

typedef LIST_OF(const char *) text_list;
typedef LIST_OF(double) number_list;
typedef LIST_OF(size_t) index_list;

/* Appends the text, without copying it, unless an equal one is there. Returns its index. */
size_t add_if_new(struct arena *arena, text_list *list, const char *text);

#endif
