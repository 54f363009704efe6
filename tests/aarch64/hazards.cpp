// What a rewriter of assembly could spoil. It prints the same whether it is traced or not.
#include <atomic>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <stdexcept>
#include <string>
#include <sys/time.h>
#include <thread>

using word = unsigned long;

extern "C" word stir_locals(word value);

#define TWICE(code) code code
#define TIMES_16(code) TWICE(TWICE(TWICE(TWICE(code))))

namespace {

enum { CELLS = 256, ROUNDS = 50000 };
volatile word cells[CELLS];

word carries() {
    __uint128_t sum = 1;
    for (word i = 0; i < ROUNDS; i++) {
        sum += (sum << 9) + cells[i % CELLS] + (static_cast<word>(sum) < cells[i % 7]);
    }
    return static_cast<word>(sum >> 64 ^ sum);
}

word floats() {
    double sums[24] = {};
    for (word i = 0; i < ROUNDS; i++) {
#pragma GCC unroll 24
        for (word k = 0; k < 24; k++) {
            sums[k] += static_cast<double>(cells[i % CELLS] >> (k + 30));
        }
    }
    return static_cast<word>(sums[0] + sums[11] + sums[23]);
}

word computed_jumps() {
    static void *const places[] = {&&scale, &&fold, &&count};
    word value = 1, round = 0;
scale:
    value *= 5;
fold:
    value ^= cells[value % CELLS];
count:
    if (++round < ROUNDS) {
        goto *places[(value + round) % 3];
    }
    return value;
}

word exceptions() {
    word total = 0;
    for (word i = 0; i < 300; i++) {
        try {
            total += std::stoul(std::string(i % 4, '7'));
        } catch (const std::invalid_argument &error) {
            total = total * 3 + strlen(error.what()) + cells[i % CELLS];
        }
    }
    return total;
}

word threads() {
    static std::atomic<word> added, swapped;
    auto work = [] {
        for (word i = 0; i < ROUNDS; i++) {
            added += stir_locals(i);
            for (word seen = swapped; !swapped.compare_exchange_weak(seen, seen + i);) {
            }
        }
    };
    std::thread first(work), second(work);
    first.join();
    second.join();
    return added ^ swapped;
}

// Its test of a bit reaches its target only until checks are put after the calls.
word far_branch() { // NOLINT(readability-function-size)
    static word (*volatile call)(word) = stir_locals;
    word value = 0;
    for (word i = 0; i < 4; i++) {
        if (cells[i] & 1) {
            TIMES_16(TIMES_16(TWICE(TWICE(TWICE(value = call(value);)))))
        }
    }
    return value;
}

word large_frame() {
    volatile word local[40000];
    for (word i = 0; i < 40000; i++) {
        local[i] = cells[i % CELLS] + i;
    }
    return local[7] + local[4100] + local[39999];
}

sigjmp_buf way_out;
volatile sig_atomic_t is_waiting, ticks;

void tick(int) {
    ticks = ticks + 1;
    if (is_waiting) {
        is_waiting = false;
        siglongjmp(way_out, 1);
    }
}

word jumps_out_of_handlers() {
    for (volatile int jumps = 0; jumps < 100; jumps = jumps + 1) {
        if (sigsetjmp(way_out, true) == 0) {
            for (is_waiting = true;;) {
                cells[0] = cells[0];
            }
        }
    }
    return carries();
}

word scalable_vectors() {
    word sum = 0;
#ifdef __ARM_FEATURE_SVE
    __asm__ volatile("index z20.d, #1, #3\n ptrue p5.d" : : : "z20", "p5");
    for (word i = 0; i < ROUNDS; i++) {
        cells[1] = cells[1];
    }
    __asm__ volatile("uaddv d20, p5, z20.d\n fmov %0, d20" : "=r"(sum) : : "z20");
#endif
    return sum;
}

} // namespace

int main() {
    for (word i = 0; i < CELLS; i++) {
        cells[i] = i * 0x9e3779b97f4a7c15;
    }
    signal(SIGALRM, tick);
    itimerval often = {{0, 1000}, {0, 1000}};
    setitimer(ITIMER_REAL, &often, nullptr);
    for (auto hazard : {carries, floats, computed_jumps, exceptions, threads, far_branch,
                        large_frame, scalable_vectors, jumps_out_of_handlers}) {
        printf("%lx\n", hazard());
    }
}
