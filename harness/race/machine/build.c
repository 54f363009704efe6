#include "race/machine/build.h"

#include "base/storage.h"
#include "base/text.h"
#include "race/machine/build_commit.h"
#include "race/machine/build_config.h"

const struct build this_build = {
    .version = BUILD_VERSION,
    .commit = BUILD_COMMIT,
    .compiler = BUILD_COMPILER,
    .type = BUILD_TYPE,
    .sanitizer = BUILD_SANITIZER,
    .benchmark_version = BUILD_BENCHMARK_VERSION,
    .optimized = BUILD_OPTIMIZED,
    .instrumented = BUILD_INSTRUMENTED,
};

static const struct build_flags flags_by_isa[] = {
#include "race/machine/build_flags.h"
};

struct build_flags build_flags_for(const char *isa) {
    for (size_t i = 0; i < COUNT_OF(flags_by_isa); i++) {
        if (text_equal(flags_by_isa[i].isa, isa)) {
            return flags_by_isa[i];
        }
    }
    return (struct build_flags){isa, "", ""};
}
