/* Accesses whose misses follow from arithmetic. The first argument names one, and the second is the
 * number of frames. */
#include <cacheduel/profile.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { UNITS = 4096, SIDE = 512 };

typedef struct {
    int health, armor;
    char name[56];
    long gold;
    unsigned is_boss : 1, team : 3;
    char story[52];
} Unit;

static struct {
    long tick;
    Unit units[UNITS];
} world;

static volatile long sink;

static void heal(Unit *units) {
    for (int i = 0; i < UNITS; i++) {
        units[i].health += 1; /* heal */
    }
}

static void add_up(const volatile float *grid, int row_step, int column_step) {
    float sum = 0;
    for (int i = 0; i < SIDE; i++) {
        for (int k = 0; k < SIDE; k++) {
            sum += grid[i * row_step + k * column_step]; /* add up */
        }
    }
    sink = (long)sum;
}

static void *allocate(size_t bytes) {
    return memset(aligned_alloc(64, bytes), 0, bytes);
}

static void count_signal(int signal) {
    sink += signal;
}

static void misbehave(const char *how) {
    if (strcmp(how, "crash") == 0) {
        static long *volatile nowhere;
        sink = *nowhere; // NOLINT(clang-analyzer-core.NullDereference)
    } else if (strcmp(how, "wait") == 0) {
        puts("waiting");
        fflush(stdout);
        pause();
    } else if (strcmp(how, "fork") == 0 && fork() == 0) {
        heal(world.units);
        CD_FRAME();
        exit(0);
    } else if (strcmp(how, "signals") == 0) {
        sigaction(SIGALRM, &(struct sigaction){.sa_handler = count_signal}, NULL);
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    }
    wait(NULL);
}

int main(int count, char **words) {
    const char *walk = count > 2 ? words[1] : "";
    long frames = count > 2 ? strtol(words[2], NULL, 10) : 0;
    Unit *units = allocate(UNITS * sizeof *units);       /* units */
    float *grid = allocate(sizeof(float) * SIDE * SIDE); /* grid */
    CD_WATCH(units, UNITS);
    int is_grid = strcmp(walk, "rows") == 0, is_strided = strcmp(walk, "columns") == 0;
    int has_zones = strcmp(walk, "zones") == 0, is_global = strcmp(walk, "global") == 0;
    for (long frame = 0; frame <= frames; frame++) {
        if (has_zones) {
            CD_ZONE("outer");
            {
                CD_ZONE("=inner <b>");
                add_up(grid, SIDE, 1);
            }
            for (long i = 0; i < frame; i++) {
                heal(units);
            }
        } else if (is_grid || is_strided) {
            add_up(grid, is_grid ? SIDE : 1, is_grid ? 1 : SIDE);
        } else {
            heal(is_global ? world.units : units);
        }
        CD_FRAME();
        if (frame == 2) {
            misbehave(walk);
        }
    }
    add_up(grid, 1, SIDE); /* after the last frame */
    free(units);
    free(grid);
    return 0;
}
