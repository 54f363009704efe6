/* Starts in the ways that servers do, and then has frames with one miss for each session. Each
 * argument is a step, and they are taken in order. */
#include <cacheduel/profile.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SESSIONS = 4096, FRAMES = 6, WORKERS = 4, MANY_BLOCKS = 100000 };

struct session {
    long requests;
    char name[120];
};

static struct session *sessions;
static void *volatile kept;

__attribute__((noinline)) static void serve(size_t first, size_t count) {
    for (size_t i = first; i < first + count; i++) {
        sessions[i].requests++;
    }
}

static void load(void) {
    sessions = calloc(SESSIONS, sizeof *sessions); /* sessions */
    CD_WATCH(sessions, SESSIONS);
}

/* Far more accesses than a channel holds, in one loop with no call. */
__attribute__((noinline)) static void warm_up(void) {
    static volatile long counts[1 << 12];
    for (size_t i = 0; i < 1 << 20; i++) {
        counts[i * 8 % (1 << 12)]++;
    }
}

static void *serve_a_share(void *first) {
    serve(*(size_t *)first, SESSIONS / WORKERS);
    return NULL;
}

/* Each has ended, or nearly, when the next starts. */
static void serve_on_new_threads(int joins_at_once) {
    pthread_t threads[WORKERS];
    size_t firsts[WORKERS];
    for (size_t i = 0; i < WORKERS; i++) {
        firsts[i] = i * SESSIONS / WORKERS;
        pthread_create(&threads[i], NULL, serve_a_share, &firsts[i]);
        (void)(joins_at_once ? pthread_join(threads[i], NULL) : usleep(2000));
    }
    for (size_t i = 0; i < WORKERS && !joins_at_once; i++) {
        pthread_join(threads[i], NULL);
    }
}

static void play_frames(const char *how) {
    CD_FRAME();
    for (int frame = 0; frame < FRAMES; frame++) {
        if (strcmp(how, "frames") == 0) {
            serve(0, SESSIONS);
        } else {
            serve_on_new_threads(strcmp(how, "frames-in-turn") == 0);
        }
        CD_FRAME();
    }
}

static void fork_workers(void) {
    for (int i = 0; i < WORKERS; i++) {
        if (fork() == 0) {
            return;
        }
    }
    while (wait(NULL) > 0) {
    }
    exit(0);
}

/* The child goes on, and its parent waits to be told to end by the step "orphan". */
static void detach(int *to_parent) {
    int ends[2];
    char byte = 0;
    if (pipe(ends) != 0 || fork() != 0) {
        close(ends[1]);
        _exit((int)read(ends[0], &byte, 1));
    }
    *to_parent = ends[1];
}

int main(int count, char **words) {
    int to_parent = -1;
    for (int i = 1; i < count; i++) {
        const char *step = words[i];
        if (strcmp(step, "load") == 0) {
            load();
        } else if (strcmp(step, "serve") == 0) {
            serve(0, SESSIONS);
        } else if (strcmp(step, "warm-up") == 0) {
            warm_up();
        } else if (strncmp(step, "frames", strlen("frames")) == 0) {
            play_frames(step);
        } else if (strcmp(step, "daemon") == 0 && daemon(1, 1) != 0) {
            return 1;
        } else if (strcmp(step, "detach") == 0) {
            detach(&to_parent);
        } else if (strcmp(step, "orphan") == 0) {
            close(to_parent);
        } else if (strcmp(step, "workers") == 0) {
            fork_workers();
        } else if (strcmp(step, "exec") == 0) {
            words[i] = words[0];
            execv(words[0], words + i);
        } else if (strcmp(step, "helper") == 0 && fork() == 0) {
            execlp("cat", "cat", NULL);
        } else if (strcmp(step, "allocate") == 0) {
            for (int block = 0; block < MANY_BLOCKS; block++) {
                kept = malloc(8);
            }
        } else if (strcmp(step, "until-traced") == 0) {
            extern volatile char cd_is_tracing;
            while (!cd_is_tracing) {
            }
        } else if (strcmp(step, "wait") == 0) {
            puts("waiting");
            fflush(stdout);
            getchar();
        } else if (strcmp(step, "fail") == 0) {
            return 7;
        }
    }
    return 0;
}
