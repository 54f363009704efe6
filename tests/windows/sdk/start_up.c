/* The least of Microsoft's start-up code that clang-cl's programs need, since its SDK cannot be had
 * on Linux. conftest.py puts it into a library beside the imports from ucrtbase.dll. */
#include <stdlib.h>

#pragma comment(lib, "kernel32")

typedef void (*routine)(void);
#define IN_SECTION(name) __attribute__((section(name), used))

// NOLINTBEGIN(bugprone-reserved-identifier): the compiler and the linker want these names
int _fltused;
unsigned _tls_index;
unsigned long long __security_cookie = 1;

IN_SECTION(".CRT$XCA") static const routine constructors[1];
IN_SECTION(".CRT$XCZ") static const routine constructors_end[1];
IN_SECTION(".CRT$XLA") static const routine thread_callbacks[1];
IN_SECTION(".CRT$XLZ") static const routine thread_callbacks_end[1];
IN_SECTION(".tls") static char thread_data;
IN_SECTION(".tls$ZZZ") static char thread_data_end;

const void *const _tls_used[5] = {&thread_data, &thread_data_end, &_tls_index,
                                  thread_callbacks + 1};

__attribute__((naked)) void __security_check_cookie(void) {
    __asm__("ret");
}

__attribute__((naked)) void __chkstk(void) {
    __asm__("ret");
}

static routine at_end;

int atexit(routine last) {
    at_end = last;
    return 0;
}

static void construct(void) {
    for (const routine *volatile each = constructors; each < constructors_end; each++) {
        if (*each) {
            (*each)();
        }
    }
}

int _DllMainCRTStartup(void *module, unsigned reason, void *unused) {
    (void)module, (void)unused;
    if (reason == 1) {
        construct();
    } else if (reason == 0 && at_end) {
        at_end();
    }
    return 1;
}
// NOLINTEND(bugprone-reserved-identifier)

__attribute__((weak)) int main(void) {
    return 1;
}

void mainCRTStartup(void) {
    construct();
    int status = main();
    if (at_end) {
        at_end();
    }
    exit(status);
}

#define OPERATORS(kind, allocates, frees)                                                          \
    void *new_##kind(size_t bytes) __asm__(allocates "@YAPEAX_K@Z");                               \
    void *new_##kind(size_t bytes) {                                                               \
        return malloc(bytes);                                                                      \
    }                                                                                              \
    void delete_##kind(void *block) __asm__(frees "@YAXPEAX@Z");                                   \
    void delete_##kind(void *block) {                                                              \
        free(block);                                                                               \
    }                                                                                              \
    ALIAS(allocates "@YAPEAX_KW4align_val_t@std@@@Z", allocates "@YAPEAX_K@Z")                     \
    ALIAS(allocates "@YAPEAX_KAEBUnothrow_t@std@@@Z", allocates "@YAPEAX_K@Z")                     \
    ALIAS(frees "@YAXPEAX_K@Z", frees "@YAXPEAX@Z")                                                \
    ALIAS(frees "@YAXPEAXW4align_val_t@std@@@Z", frees "@YAXPEAX@Z")                               \
    ALIAS(frees "@YAXPEAX_KW4align_val_t@std@@@Z", frees "@YAXPEAX@Z")
#define ALIAS(name, other) __asm__(".globl \"" name "\"\n.set \"" name "\", \"" other "\"");

OPERATORS(one, "??2", "??3")
OPERATORS(array, "??_U", "??_V")
