/* A variant of `history` with a real data race, for ThreadSanitizer to find. */
#include <pthread.h>

#define pthread_rwlock_rdlock(lock) (void)(lock)
#define pthread_rwlock_wrlock(lock) (void)(lock)
#define pthread_rwlock_unlock(lock) (void)(lock)

#define cd_variant_history_ring original_of_history_race
#include "history/ring.c" // NOLINT(bugprone-suspicious-include)

CD_VARIANT(history, unlocked, operations, .kind = CD_USER);
