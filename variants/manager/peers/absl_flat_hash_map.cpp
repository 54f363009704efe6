/* Abseil's open-addressed map, with the objects in its slots and prefetching in every batch.
 * A lookup can fetch its control bytes and its slot at once. It loses in iteration, which steps
 * over the empty slots. It crashes if an allocation fails, which Abseil does not provide for. */
#include "object_map.hpp"

#ifdef __BMI2__
#include <immintrin.h> // some releases of Abseil include a part of it, which GCC refuses alone
#endif

#include <absl/container/flat_hash_map.h>

using Map =
    absl::flat_hash_map<uint64_t, cd_object, absl::Hash<uint64_t>, std::equal_to<>, EntryAllocator>;

CD_VARIANT(manager, absl_flat_hash_map, operations_of<ObjectMap<Map>>, .kind = CD_PEER,
           .summary = "absl::flat_hash_map of objects, with prefetch",
           .library = "Abseil " CD_TEXT(ABSL_LTS_RELEASE_VERSION),
           .untraced = "what Abseil's compiled library does");
