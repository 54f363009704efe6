// Copies its argument to the heap before each of its data, and so moves the data.
#include <cacheduel/profile.h>
#include <cstdlib>
#include <cstring>
#include <vector>

namespace {
// Its hot part takes one cache line or two, by where it starts. With malloc's header, or padded, it
// fills three lines.
struct Boid {
    volatile long first;
    long between[4];
    volatile long last;
    char cold[136];
};
struct alignas(16) PaddedBoid : Boid {};

// Rows take half of the cache sets. Two tables fit into L1 only if they take different halves.
struct Row {
    volatile char cell;
    char rest[127];
};

enum { BOIDS = 600, ROWS = 200 };
Row static_rows[ROWS];
void *volatile kept;

void fly(Boid &boid) {
    boid.first = boid.last;
}

template <typename T> void fly_all(const char *zone, T *boids) {
    CD_ZONE(zone);
    for (int i = 0; i < BOIDS; i++) {
        fly(boids[i]);
    }
}
} // namespace

int main(int /*count*/, char **words) {
    static Boid *singles[BOIDS];
    kept = strdup(words[1]);
    std::vector<Row> rows(ROWS);
    kept = strdup(words[1]);
    std::vector<PaddedBoid> vector(BOIDS);
    kept = strdup(words[1]);
    auto *zeroed = static_cast<PaddedBoid *>(calloc(BOIDS, sizeof(PaddedBoid)));
    kept = strdup(words[1]);
    void *seed = kept = malloc(sizeof(PaddedBoid));
    auto *grown = static_cast<PaddedBoid *>(realloc(seed, BOIDS * sizeof(PaddedBoid)));
    kept = strdup(words[1]);
    for (Boid *&single : singles) {
        single = new Boid();
    }
    for (int frame = 0; frame < 3; frame++) {
        CD_FRAME();
        fly_all("vector", vector.data());
        fly_all("calloc", zeroed);
        fly_all("realloc", grown);
        for (int i = 0; i < 4 * ROWS; i++) {
            CD_ZONE("sets");
            rows[i % ROWS].cell = static_rows[i % ROWS].cell;
        }
        CD_ZONE("singles");
        for (Boid *single : singles) {
            fly(*single);
        }
    }
    free(zeroed);
    free(grown);
}
