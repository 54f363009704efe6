// Code that is easily broken by rewriting its assembly. A timer interrupts all of it.
#include <csetjmp>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <stdexcept>
#include <sys/time.h>
#include <thread>
#include <ucontext.h>

#define APART __attribute__((noinline))

static uint64_t numbers[256];
static volatile uint64_t ticks;
thread_local uint64_t own[4];

struct Doubler {
    uint64_t &value;
    ~Doubler() {
        value *= 2;
    }
};

APART static void may_throw(uint64_t &sum, int i) {
    Doubler doubler{sum};
    if (i % 5 == 0) {
        throw std::range_error("five");
    }
    sum += numbers[i % 256];
}

APART static uint64_t exceptions() {
    uint64_t sum = 1;
    for (int i = 0; i < 2000; i++) {
        try {
            may_throw(sum, i);
        } catch (const std::exception &error) {
            sum ^= static_cast<uint64_t>(*error.what());
        }
    }
    return sum;
}

// It needs every register, and keeps the rest below the stack pointer.
APART static uint64_t crowded() {
    uint64_t lanes[20] = {1};
    for (int i = 0; i < 200000; i++) {
#pragma GCC unroll 20
        for (int k = 0; k < 20; k++) {
            lanes[k] = lanes[k] * 3 + numbers[lanes[(k + 7) % 20] % 256];
        }
    }
    return lanes[0] ^ lanes[19];
}

APART static uint64_t carries() {
    __uint128_t wide = 3;
    long double real = 1;
    for (int i = 0; i < 300000; i++) {
        wide += (wide << 9) - numbers[i % 256] + (wide > numbers[7]);
        real += static_cast<long double>(numbers[i % 256] % 9) / (i + 1);
    }
    return static_cast<uint64_t>(wide >> 60) + static_cast<uint64_t>(real * 1e9);
}

APART static uint64_t jump_table() {
    uint64_t state = 1;
    for (int i = 0; i < 300000; i++) {
        switch ((state >> 3) % 6) {
        case 0:
            state += numbers[i % 256];
            break;
        case 1:
            state = state * 7 + 9;
            [[fallthrough]];
        case 2:
            state ^= state >> 11;
            break;
        case 3:
            own[state % 4] += i;
            [[fallthrough]];
        case 4:
            state += own[1] + 13;
            break;
        default:
            state = ~state - i;
        }
    }
    return state;
}

// The carry flag lives from one statement of assembly to the next instruction, and around a loop.
APART static uint64_t assembly() {
    uint64_t sum = 0;
#ifdef __x86_64__
    for (int i = 0; i < 100000; i++) {
        bool carry = false;
        const uint64_t *at = numbers;
        uint64_t count = 3;
        asm("clc\n1: adcq (%1),%0; leaq 8(%1),%1; decq %2; jnz 1b"
            : "+r"(sum), "+r"(at), "+r"(count), "=@ccc"(carry)
            :
            : "memory");
        asm("lock; xaddq %0,%1" : "+r"(sum), "+m"(numbers[9]));
        sum += carry ? 5 : i;
    }
#endif
    return sum;
}

static ucontext_t outer, inner;
static uint64_t handed_over;

APART static uint64_t fibers() {
    static char stack[1 << 16];
    getcontext(&inner);
    inner.uc_stack = {stack, 0, sizeof stack};
    makecontext(
        &inner,
        [] {
            for (uint64_t value = 1;; swapcontext(&inner, &outer)) {
                handed_over = value = value * 5 + numbers[value % 256];
            }
        },
        0);
    uint64_t sum = 0;
    for (int i = 0; i < 5000; i++) {
        swapcontext(&outer, &inner);
        sum = sum * 3 + handed_over;
    }
    return sum;
}

APART static uint64_t threads() {
    uint64_t results[3];
    std::thread first([&] { results[0] = jump_table(); }), second([&] { results[1] = carries(); });
    first.join();
    second.join();
    std::thread([&] { results[2] = jump_table(); }).join();
    return results[0] + results[1] + results[2];
}

static sigjmp_buf escape;

APART static void leave_a_handler_by_longjmp() {
    signal(SIGSEGV, [](int) { siglongjmp(escape, 1); });
    if (sigsetjmp(escape, 1) == 0) {
        for (volatile uint64_t *at = numbers;; at = nullptr) {
            ticks = *at; // NOLINT(clang-analyzer-core.NullDereference): that is the point
        }
    }
}

extern "C" APART void after_the_escape() {
    for (volatile uint64_t &number : numbers) {
        number = 0;
    }
}

int main() {
    for (uint64_t i = 0; i < 256; i++) {
        numbers[i] = i * i * 0x9e3779b97f4a7c15;
    }
    signal(SIGALRM, [](int) { ticks = ticks + numbers[ticks % 256]; });
    itimerval often = {{0, 100}, {0, 100}};
    setitimer(ITIMER_REAL, &often, nullptr);
    for (auto part : {exceptions, crowded, carries, jump_table, assembly, fibers, threads}) {
        printf("%llx\n", static_cast<unsigned long long>(part()));
    }
    leave_a_handler_by_longjmp();
    after_the_escape();
}
