// Every function goes once through all the cache lines of 1 MiB, each in another way.
#include <algorithm>
#include <cstdio>
#include <cstring>
#ifdef __AVX2__
#include <immintrin.h>
#endif

constexpr size_t bytes = 1 << 20, lines = bytes / 64;

struct alignas(64) Line {
    float values[16];
};

struct Half {
    Line lines[4];
};

static Line memory[lines], other[lines];
thread_local Line per_thread[lines];
static const Line table[lines] = {{{1, 2}}, {{3}}};
static volatile size_t one = 1;
volatile float sink;

#define WAY(name) extern "C" __attribute__((noinline)) void way_##name()
#define FOR_LINES for (size_t i = 0, step = one; i < lines; i += step)

static char *text_at(size_t line) {
    return reinterpret_cast<char *>(&memory[line]);
}

WAY(constant) {
    FOR_LINES sink = table[i].values[0];
}

WAY(thread_local) {
    FOR_LINES per_thread[i].values[1] += 1;
}

extern "C" __attribute__((noinline, weak)) float take(Half half) {
    return half.lines[one].values[0];
}

WAY(by_value) {
    for (size_t i = 0; i < lines; i += 4) {
        sink = take(*reinterpret_cast<Half *>(&memory[i]));
    }
}

WAY(assignment) {
    FOR_LINES memory[i] = Line{};
}

WAY(inlined_copy) {
    FOR_LINES std::copy_n(other[0].values, 16, memory[i].values);
}

WAY(library_copy) {
    memcpy(memory, other, bytes / 2 * one);
}

WAY(library_fill) {
    memset(memory, 'x', bytes * one - 1);
}

WAY(length) {
    sink = static_cast<float>(strlen(text_at(one - 1)));
}

WAY(comparison) {
    sink = static_cast<float>(memcmp(memory, memory + lines / 2, bytes / 2 * one - 1) < 0);
}

WAY(short_comparison) {
    FOR_LINES sink = static_cast<float>(strcmp(text_at(i), "hp") == 0);
}

WAY(atomic) {
    FOR_LINES __atomic_fetch_add(text_at(i), 1, __ATOMIC_SEQ_CST);
}

#ifdef __AVX2__
WAY(streaming) {
    FOR_LINES _mm256_stream_ps(memory[i].values, _mm256_set1_ps(1));
}

WAY(broadcast) {
    FOR_LINES sink = _mm256_cvtss_f32(_mm256_sqrt_ps(_mm256_broadcast_ss(memory[i].values)));
}

WAY(masked) {
    __m256i mask = _mm256_setr_epi32(0, -static_cast<int>(one), 0, 0, 0, 0, 0, 0);
    FOR_LINES sink = _mm256_maskload_ps(memory[i].values, mask)[1];
}

WAY(gather) {
    __m256i indices = _mm256_setr_epi32(0, 16, 32, 48, 64, 80, 96, 112 * static_cast<int>(one));
    __m256 sum = {};
    for (size_t i = 0; i < lines; i += 8) {
        sum += _mm256_i32gather_ps(memory[i].values, indices, 4);
    }
    sink = sum[0] + sum[7];
}
#endif

#ifdef __AVX512F__
// Its mask leaves out half of the lanes, which would go through `other`.
WAY(scatter) {
    int away = static_cast<int>(other - memory) * 16;
    __m512i indices = _mm512_setr_epi32(0, 16, 32, 48, 64, 80, 96, 112, away, away + 16, away + 32,
                                        away + 48, away + 64, away + 80, away + 96, away + 112);
    for (size_t i = 0; i < lines; i += 8) {
        _mm512_mask_i32scatter_ps(memory[i].values, 0xff * one, indices, _mm512_set1_ps(1), 4);
    }
}
#endif

int main() {
    other[one].values[0] = 1;
    way_constant();
    way_thread_local();
    way_by_value();
    way_assignment();
    way_inlined_copy();
    way_library_copy();
    way_library_fill();
    way_length();
    way_comparison();
    way_short_comparison();
    way_atomic();
#ifdef __AVX2__
    way_streaming();
    way_broadcast();
    way_masked();
    way_gather();
#endif
#ifdef __AVX512F__
    way_scatter();
#endif
    printf("%g\n", per_thread[one].values[1] + memory[one].values[0]);
}
