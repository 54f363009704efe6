/* An array of zeroed cells, which takes memory only around those that are used. */
#ifndef HARNESS_CACHE_SPARSE_TABLE_H
#define HARNESS_CACHE_SPARSE_TABLE_H

#include "cache/slabs.h"

enum { CHUNK_CELLS = 64 };

/* Set `cell_bytes`, and leave the rest zero. */
struct sparse_table {
    size_t cell_bytes;
    char **chunks;
    size_t chunk_limit;
    size_t cells; /* that have memory */
    struct slabs slabs;
};

char *sparse_add_chunk(struct sparse_table *table, size_t chunk);
void sparse_visit(struct sparse_table *table, void (*visit)(void *context, void *cell),
                  void *context);
void sparse_free(struct sparse_table *table);

/* NULL if no cell near it has been used. */
static inline void *sparse_find(const struct sparse_table *table, size_t index) {
    char *chunk =
        index / CHUNK_CELLS < table->chunk_limit ? table->chunks[index / CHUNK_CELLS] : NULL;
    return chunk ? chunk + index % CHUNK_CELLS * table->cell_bytes : NULL;
}

/* Cells never move. */
static inline void *sparse_at(struct sparse_table *table, size_t index) {
    void *cell = sparse_find(table, index);
    return cell ? cell
                : sparse_add_chunk(table, index / CHUNK_CELLS) +
                      index % CHUNK_CELLS * table->cell_bytes;
}

#endif
