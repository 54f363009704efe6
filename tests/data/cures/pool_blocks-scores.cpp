#include "frames.h"

#include <list>
#include <memory_resource>
#include <string>
#include <vector>

namespace {

#ifdef CURED
std::pmr::monotonic_buffer_resource pool;
std::pmr::list<uint64_t> scores(&pool);
#else
std::list<uint64_t> scores;
#endif
std::vector<std::string> names;

} // namespace

static void set_up() {
    for (size_t i = 0; i < 80000; i++) {
        scores.push_back(i);
        names.emplace_back(150 + mix(i) % 200, 'a');
    }
}

static uint64_t frame() {
    uint64_t total = 0;
    for (uint64_t &score : scores) {
        total += score++;
    }
    return total;
}
