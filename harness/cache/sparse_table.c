#include "cache/sparse_table.h"

#include "base/os/pages.h"
#include "base/storage.h"

#include <stdlib.h>
#include <string.h>

static size_t slab_bytes(size_t slab) {
    return (size_t)1 << (16 + slab);
}

static char *cut_chunk(struct sparse_table *table) {
    size_t bytes = CHUNK_CELLS * table->cell_bytes;
    if (table->slab_count == 0 || table->slab_used + bytes > slab_bytes(table->slab_count - 1)) {
        table->slabs[table->slab_count] = pages_map_table(slab_bytes(table->slab_count));
        table->slab_count++;
        table->slab_used = 0;
    }
    table->slab_used += bytes;
    return table->slabs[table->slab_count - 1] + table->slab_used - bytes;
}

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
    return table->chunks[chunk] = cut_chunk(table);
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
    for (size_t slab = 0; slab < table->slab_count; slab++) {
        pages_unmap(table->slabs[slab], slab_bytes(slab));
    }
    free(table->chunks);
}
