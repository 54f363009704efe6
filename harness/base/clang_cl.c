#include "base/clang_cl.h"

#include "base/storage.h"
#include "base/text.h"

#include <string.h>

bool is_clang_cl(const char *name) {
    return text_starts_with(name, "clang-cl");
}

/* Without their first / or -. Where one ends in a *, the rest of the flag is kept. */
static const struct {
    const char *microsoft, *clang;
} translations[] = {
    {"O2 Ox Ot", "-O2"},
    {"O1 Os", "-Os"},
    {"Od", "-O0"},
    {"arch:AVX", "-march=sandybridge"},
    {"arch:AVX2", "-march=haswell"},
    {"arch:AVX512", "-march=skylake-avx512"},
    {"fp:fast", "-ffast-math"},
    {"GS-", "-fno-stack-protector"},
    {"GR-", "-fno-rtti"},
    {"std:c++latest", "-std=c++2b"},
    {"std:*", "-std="},
    {"clang:*", ""},
    {"D*", "-D"},
    {"U*", "-U"},
    {"I*", "-I"},
    {"nologo EH* MD GS GR Gy Oi Ob2 W* w* Z7 Zi fp:precise arch:SSE2 permissive- utf-8", NULL},
};

static bool translate_flag(text_list *flags, const char *flag, struct arena *arena) {
    for (size_t i = 0; strchr("/-", *flag) && i < COUNT_OF(translations); i++) {
        const char *pattern = translations[i].microsoft, *clang = translations[i].clang;
        if (text_matches(flag + 1, pattern)) {
            if (clang) {
                const char *rest = strchr(pattern, '*') ? flag + strlen(pattern) : "";
                *LIST_APPEND(arena, *flags) = arena_format(arena, "%s%s", clang, rest);
            }
            return true;
        }
    }
    *LIST_APPEND(arena, *flags) = flag;
    return *flag != '/';
}

bool translate_cl_flags(text_list *flags, struct arena *arena, struct failure *failure) {
    text_list translated = {0};
    *LIST_APPEND(arena, translated) = "-fno-strict-aliasing";
    *LIST_APPEND(arena, translated) = "-fstack-protector-strong";
    FOR_EACH(flag, *flags) {
        if (!translate_flag(&translated, *flag, arena)) {
            return FAIL(failure,
                        "cacheduel cannot pass %.40s on to clang-cl. Spell it as Clang does, after "
                        "/clang:, or build a DLL yourself and give that to --add",
                        *flag);
        }
    }
    *flags = translated;
    return true;
}
