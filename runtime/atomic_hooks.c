/* GCC calls these in place of each atomic operation. They take the strongest memory order,
 * whichever was asked for. A failed compare-exchange takes the cache line too, so it counts as a
 * store. */
#include "recorder.h"

// NOLINTBEGIN(bugprone-macro-parentheses): these take types and names
#define ATOMIC_HOOK(type, bits, name, ...)                                                         \
    HOOK(type cd_##name##_##bits(volatile uint##bits##_t *at, __VA_ARGS__),                        \
         "__tsan_atomic" #bits "_" #name)

/* As a loop around compare-and-swap, the one operation that all widths have without libatomic. */
#define CHANGE(bits, name, expression)                                                             \
    ATOMIC_HOOK(uint##bits##_t, bits, name, uint##bits##_t value) {                                \
        cd_record(EVENT_STORE, at, sizeof *at, CALLER);                                            \
        uint##bits##_t old = *at;                                                                  \
        while (!__sync_bool_compare_and_swap(at, old, (uint##bits##_t)(expression))) {             \
            old = *at;                                                                             \
        }                                                                                          \
        return old;                                                                                \
    }

#define COMPARE_EXCHANGE(bits, name)                                                               \
    ATOMIC_HOOK(bool, bits, name, uint##bits##_t *expected, uint##bits##_t value) {                \
        cd_record(EVENT_STORE, at, sizeof *at, CALLER);                                            \
        uint##bits##_t old = __sync_val_compare_and_swap(at, *expected, value);                    \
        if (old == *expected) {                                                                    \
            return true;                                                                           \
        }                                                                                          \
        *expected = old;                                                                           \
        return false;                                                                              \
    }

#define ATOMIC_HOOKS(bits, loaded)                                                                 \
    ATOMIC_HOOK(uint##bits##_t, bits, load, int order) {                                           \
        (void)order;                                                                               \
        cd_record(EVENT_LOAD, at, sizeof *at, CALLER);                                             \
        return loaded;                                                                             \
    }                                                                                              \
    CHANGE(bits, store, value)                                                                     \
    CHANGE(bits, exchange, value)                                                                  \
    CHANGE(bits, fetch_add, old + value)                                                           \
    CHANGE(bits, fetch_sub, old - value)                                                           \
    CHANGE(bits, fetch_and, (old & value))                                                         \
    CHANGE(bits, fetch_or, old | value)                                                            \
    CHANGE(bits, fetch_xor, old ^ value)                                                           \
    CHANGE(bits, fetch_nand, ~(old & value))                                                       \
    COMPARE_EXCHANGE(bits, compare_exchange_strong)                                                \
    COMPARE_EXCHANGE(bits, compare_exchange_weak)
// NOLINTEND(bugprone-macro-parentheses)

__extension__ typedef unsigned __int128 uint128_t;

// NOLINTBEGIN(readability-non-const-parameter): the builtins write there
ATOMIC_HOOKS(8, __atomic_load_n(at, __ATOMIC_SEQ_CST))
ATOMIC_HOOKS(16, __atomic_load_n(at, __ATOMIC_SEQ_CST))
ATOMIC_HOOKS(32, __atomic_load_n(at, __ATOMIC_SEQ_CST))
ATOMIC_HOOKS(64, __atomic_load_n(at, __ATOMIC_SEQ_CST))
ATOMIC_HOOKS(128, __sync_val_compare_and_swap(at, 0, 0))
// NOLINTEND(readability-non-const-parameter)

HOOK(void cd_thread_fence(void), "__tsan_atomic_thread_fence") {
    atomic_thread_fence(memory_order_seq_cst);
}

HOOK(void cd_signal_fence(void), "__tsan_atomic_signal_fence") {
}
