/* Two threads that count, in the way that the argument names. */
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <string.h>

enum { COUNTS = 1000000, HANDOVERS = 50 };

static _Alignas(64) struct stats { volatile long hits, kills; } stats;
static struct { _Alignas(64) volatile long count; } padded[2];
static _Alignas(64) _Atomic long total;
static _Alignas(64) sem_t turns[2];
static pthread_barrier_t start;
static const char *way;

/* Unrolled, a loop's accesses to one place are one event, which no other thread can interrupt. */
static void count_own(long thread, int counts) {
#pragma GCC unroll 1
    for (int i = 0; i < counts && thread == 0; i++) {
        stats.hits++; /* hits */
    }
#pragma GCC unroll 1
    for (int i = 0; i < counts && thread == 1; i++) {
        stats.kills++; /* kills */
    }
}

static void *work(void *number) {
    long thread = *(long *)number;
    pthread_barrier_wait(&start);
    if (strcmp(way, "true") == 0) {
#pragma GCC unroll 1
        for (int i = 0; i < COUNTS; i++) {
            total++; /* total */
        }
    } else if (strcmp(way, "padded") == 0) {
        for (int i = 0; i < COUNTS; i++) {
            padded[thread].count++;
        }
    } else if (strcmp(way, "in turn") == 0) {
        for (int i = 0; i < HANDOVERS; i++) {
            sem_wait(&turns[thread]);
            count_own(thread, COUNTS / HANDOVERS);
            sem_post(&turns[!thread]);
        }
    } else {
        count_own(thread, COUNTS);
    }
    return NULL;
}

int main(int count, char **words) {
    static long numbers[] = {0, 1};
    pthread_t threads[2];
    way = words[count - 1];
    pthread_barrier_init(&start, NULL, 2);
    for (int i = 0; i < 2; i++) {
        sem_init(&turns[i], 0, i == 0);
    }
    for (int i = 0; i < 2; i++) {
        pthread_create(&threads[i], NULL, work, &numbers[i]);
    }
    for (int i = 0; i < 2; i++) {
        pthread_join(threads[i], NULL);
    }
    return strcmp(way, "true") == 0 && total != 2L * COUNTS;
}
