// Ways from one function to another. The first argument chooses one, and each frame takes it.
#include <cacheduel/profile.h>

#include <csetjmp>
#include <cstdlib>
#include <cstring>
#include <pthread.h>
#include <ucontext.h>

#define ALONE __attribute__((noinline))

namespace {

constexpr int lines = 8192;
volatile char memory[64 * 8 * lines];

// Each line misses, since no other walk has come near it for long.
inline __attribute__((always_inline)) void walk(int part, int count) {
    for (int i = 0; i < count; i++) {
        memory[64L * (part * lines + i)] = 1;
    }
}

ALONE int rehash(int part, int count) {
    walk(part, count);
    return count;
}

ALONE int load() {
    return rehash(0, lines / 8) + 1; // load
}

ALONE int add_unit(int frame) {
    return frame == 57 ? rehash(1, 7 * lines) + 1 : 0; // add unit
}

ALONE int descend(int depth) {
    walk(depth % 8, lines / 4);
    return depth > 0 ? descend(depth - 1) * descend(0) + rehash(7, 1) : 1;
}

int compare(const void *, const void *) {
    walk(2, lines);
    return 0;
}

std::jmp_buf escape;

ALONE void fail_by_jump() {
    CD_ZONE("inner");
    std::longjmp(escape, 1);
}

ALONE void jump() {
    if (setjmp(escape) == 0) {
        CD_ZONE("script");
        walk(0, lines / 8);
        fail_by_jump();
    }
    walk(1, lines);
}

ALONE void fail_by_throw() {
    CD_ZONE("script");
    walk(0, lines / 8);
    throw 1;
}

ALONE void catch_it() {
    try {
        fail_by_throw();
    } catch (int) {
        walk(1, lines);
    }
}

ucontext_t scheduler, fibers[2];

template <int Number> void job() {
    for (;;) {
        CD_ZONE(Number ? "script" : "paths");
        swapcontext(&fibers[Number], &scheduler);
        walk(Number, Number ? lines / 8 : lines);
    }
}

ALONE void run_fibers(int frame) {
    for (int i = 0; i < 2; i++) {
        if (frame == 0) {
            getcontext(&fibers[i]);
            fibers[i].uc_stack = {std::malloc(1 << 16), 0, 1 << 16};
            makecontext(&fibers[i], i ? job<1> : job<0>, 0);
        }
        swapcontext(&scheduler, &fibers[i]);
    }
}

void *work(void *) {
    pthread_setname_np(pthread_self(), "=worker <1>");
    walk(3, lines);
    return nullptr;
}

} // namespace

int main(int, char **arguments) {
    auto is = [=](const char *way) { return std::strcmp(arguments[1], way) == 0; };
    int sum = 0, pair[2] = {};
    CD_ZONE("game");
    for (int frame = 0; frame <= std::atoi(arguments[2]); frame++) {
        if (is("spike")) {
            sum += load() + add_unit(frame);
        } else if (is("recursion")) {
            sum += descend(50);
        } else if (is("callback")) {
            sum += load();
            std::qsort(pair, 2, sizeof *pair, compare); // callback
        } else if (is("longjmp")) {
            jump();
        } else if (is("throw")) {
            catch_it();
        } else if (is("fibers")) {
            run_fibers(frame);
        } else if (is("thread")) {
            pthread_t thread;
            pthread_create(&thread, nullptr, work, nullptr);
            pthread_join(thread, nullptr);
        }
        CD_FRAME();
    }
    return sum < 0;
}
