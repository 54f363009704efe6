#include "frames.h"

#include <array>
#include <memory>
#include <vector>

namespace {

struct Actor {
    virtual ~Actor() = default;
#ifdef CURED
    uint32_t timer = 0, period = 7, wakes = 0;
    std::array<char, 128> script{}, model{}, sounds{};
#else
    std::array<char, 128> script{};
    uint32_t timer = 0;
    std::array<char, 128> model{};
    uint32_t period = 7;
    std::array<char, 128> sounds{};
    uint32_t wakes = 0;
#endif
};

std::vector<std::unique_ptr<Actor>> actors;

} // namespace

static void set_up() {
    while (actors.size() < 60000) {
        actors.push_back(std::make_unique<Actor>());
    }
}

static uint64_t frame() {
    uint64_t wakes = 0;
    for (const auto &actor : actors) {
        actor->wakes += static_cast<uint32_t>(++actor->timer > actor->period);
        wakes += actor->wakes;
    }
    return wakes;
}
