/* A duel in which all cases but the first two go wrong, each in its own way. */
#include <cacheduel/duel.h>
#include <stdlib.h>
#include <windows.h>

static void *create(struct cd_duel *duel) {
    int *values = calloc(cd_size(duel), sizeof *values);
    *values = rand();
    return values;
}

static void count(void *values, struct cd_duel *duel) {
    for (size_t i = 0; i < cd_size(duel); i++) {
        ((int *)values)[i]++;
    }
}

static void answer(const void *values, struct cd_duel *duel) {
    cd_answer_bytes(duel, "values", values, cd_size(duel) * sizeof(int));
}

static void fault(void *values, struct cd_duel *duel) {
    (void)values;
    static volatile size_t *volatile nowhere;
    *nowhere = cd_size(duel); // NOLINT(clang-analyzer-core.NullDereference): it is to crash
}

static void give_up(void *values, struct cd_duel *duel) {
    (void)values, (void)duel;
    abort();
}

static void overrun(void *values, struct cd_duel *duel) {
    count(values, duel);
    ((int *)values)[cd_size(duel)] = 1;
}

static void doze(void *values, struct cd_duel *duel) {
    (void)values, (void)duel;
    Sleep(INFINITE);
}

static DWORD WINAPI rest(void *unused) {
    return unused != NULL;
}

static void delegate(void *values, struct cd_duel *duel) {
    HANDLE thread = CreateThread(NULL, 0, rest, NULL, 0, NULL);
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
    count(values, duel);
}

#define CASE(name, work)                                                                           \
    CD_CASE(mishaps, name, .create = create, .frame = (work), .answer = answer, .destroy = free)

CASE(plain, count);
CASE(same, count);
CASE(faults, fault);
CASE(aborts, give_up);
CASE(overruns, overrun);
CASE(sleeps, doze);
CASE(has_thread, delegate);
