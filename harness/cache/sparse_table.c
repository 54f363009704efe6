#include "cache/sparse_table.h"

#include "base/storage.h"

#include <stdlib.h>
#include <string.h>

char *sparse_add_chunk(struct sparse_table *table, size_t chunk) {
    if (chunk >= table->chunk_limit) {
        char **chunks = must_allocate(2 * (chunk + 1), sizeof *chunks);
        if (table->chunks) {
            memcpy(chunks, table->chunks, table->chunk_limit * sizeof *chunks);
        }
        free(table->chunks);
        table->chunks = chunks;
        table->chunk_limit = 2 * (chunk + 1);
    }
    table->cells += CHUNK_CELLS;
    return table->chunks[chunk] = slab_allocate(&table->slabs, CHUNK_CELLS * table->cell_bytes);
}

void sparse_visit(struct sparse_table *table, void (*visit)(void *context, void *cell),
                  void *context) {
    for (size_t chunk = 0; chunk < table->chunk_limit; chunk++) {
        for (size_t i = 0; table->chunks[chunk] && i < CHUNK_CELLS; i++) {
            visit(context, table->chunks[chunk] + i * table->cell_bytes);
        }
    }
}

void sparse_free(struct sparse_table *table) {
    slabs_free(&table->slabs);
    free(table->chunks);
}
