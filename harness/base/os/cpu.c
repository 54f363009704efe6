#include "base/os/cpu.h"

#include "variant.h"

#if defined(__x86_64__)

#include <cpuid.h>
#include <immintrin.h>

enum { FLUSHED_LINE = 64, HYGON_SIGNATURE = 0x6f677948 };

struct registers {
    unsigned a, b, c, d;
};

static struct registers query(unsigned leaf) {
    struct registers r = {0};
    __get_cpuid_count(leaf, 0, &r.a, &r.b, &r.c, &r.d);
    return r;
}

struct cpu_identity cpu_identify(void) {
    unsigned signature = query(0).b;
    struct registers version = query(1);
    unsigned family = version.a >> 8 & 0xf;
    bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("popcnt") &&
                    __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
    bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512cd");
    struct cpu_identity identity = {
        .family = family == 0xf ? family + (version.a >> 20 & 0xff) : family,
        .features = has_avx2 ? CD_CPU_AVX2 | (has_avx512 ? CD_CPU_AVX512 : 0) : 0,
        .virtualized = version.c >> 31,
    };
    if (signature == signature_INTEL_ebx) {
        identity.vendor = VENDOR_INTEL;
    } else if (signature == signature_AMD_ebx || signature == HYGON_SIGNATURE) {
        identity.vendor = VENDOR_AMD;
    }
    return identity;
}

/* Remembered, since CPUID traps to the hypervisor. */
static bool has_clflushopt(void) {
    static int answer = -1;
    if (answer < 0) {
        answer = (query(7).b & bit_CLFLUSHOPT) != 0;
    }
    return answer;
}

const char *cpu_flush_instruction(void) {
    return has_clflushopt() ? "clflushopt" : "clflush";
}

__attribute__((target("clflushopt"))) void cpu_flush(const void *start, size_t bytes) {
    bool unordered = has_clflushopt();
    const char *end = (const char *)start + bytes;
    for (char *line = (char *)start - (uintptr_t)start % FLUSHED_LINE; line < end;
         line += FLUSHED_LINE) {
        if (unordered) {
            _mm_clflushopt(line);
        } else {
            _mm_clflush(line);
        }
    }
    _mm_mfence();
}

#elif defined(__aarch64__)

struct cpu_identity cpu_identify(void) {
    return (struct cpu_identity){.vendor = VENDOR_ARM, .features = CD_CPU_NEON};
}

const char *cpu_flush_instruction(void) {
    return "dc civac";
}

void cpu_flush(const void *start, size_t bytes) {
    uint64_t cache_type = 0;
    __asm__ volatile("mrs %0, ctr_el0" : "=r"(cache_type));
    size_t step = (size_t)4 << (cache_type >> 16 & 0xf);
    const char *end = (const char *)start + bytes;
    for (const char *line = (const char *)start - (uintptr_t)start % step; line < end;
         line += step) {
        __asm__ volatile("dc civac, %0" : : "r"(line) : "memory");
    }
    __asm__ volatile("dsb sy" : : : "memory");
}

#else

struct cpu_identity cpu_identify(void) {
    return (struct cpu_identity){.vendor = VENDOR_OTHER};
}

const char *cpu_flush_instruction(void) {
    return NULL;
}

void cpu_flush(const void *start, size_t bytes) {
    (void)start;
    (void)bytes;
}

#endif

#if defined(__x86_64__)

#include <xmmintrin.h>

enum { USUAL_MXCSR = 0x1f80, MXCSR_STATUS = 0x3f, USUAL_X87 = 0x37f };

static uint64_t read_changes(void) {
    uint16_t x87 = 0;
    __asm__ volatile("fnstcw %0" : "=m"(x87));
    return (uint64_t)(x87 ^ USUAL_X87) << 32 |
           ((_mm_getcsr() & ~(unsigned)MXCSR_STATUS) ^ USUAL_MXCSR);
}

static void write_changes(uint64_t changes) {
    uint16_t x87 = (uint16_t)(changes >> 32) ^ USUAL_X87;
    __asm__ volatile("fnclex; fldcw %0" : : "m"(x87));
    _mm_setcsr((unsigned)changes ^ USUAL_MXCSR);
}

#elif defined(__aarch64__)

static uint64_t read_changes(void) {
    uint64_t changes = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(changes));
    return changes;
}

static void write_changes(uint64_t changes) {
    __asm__ volatile("msr fpcr, %0" : : "r"(changes));
}

#else

#include <fenv.h>

static uint64_t read_changes(void) {
    return (unsigned)(fegetround() ^ FE_TONEAREST);
}

static void write_changes(uint64_t changes) {
    fesetround((int)changes ^ FE_TONEAREST);
}

#endif

struct float_mode float_mode_swap(struct float_mode mode) {
    struct float_mode before = {read_changes()};
    if (before.changes != mode.changes) {
        write_changes(mode.changes);
    }
    return before;
}
