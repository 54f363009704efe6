/* Runs `work` on two threads at once. */
#include "frames.h"

#include <pthread.h>
#include <stdatomic.h>

enum { STEPS = 1000000 };

static void work(size_t worker);

static pthread_barrier_t start_line;

static void set_up(void) {
    pthread_barrier_init(&start_line, NULL, 2);
}

static void *work_as_second(void *unused) {
    pthread_barrier_wait(&start_line);
    work(1);
    return unused;
}

static void work_on_two_threads(void) {
    pthread_t second;
    pthread_create(&second, NULL, work_as_second, NULL);
    pthread_barrier_wait(&start_line);
    work(0);
    pthread_join(second, NULL);
}
