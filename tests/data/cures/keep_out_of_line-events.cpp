#include "frames.h"

#include <array>
#include <memory>
#include <variant>
#include <vector>

namespace {

struct Click {
    uint32_t x, y;
};

struct Chat {
    std::array<char, 250> text;
};

#ifdef CURED
using Event = std::variant<Click, std::unique_ptr<Chat>>;
#else
using Event = std::variant<Click, Chat>;
#endif

std::vector<Event> events;

} // namespace

static void set_up() {
    events.resize(100000);
    for (uint32_t i = 0; i < events.size(); i++) {
        if (i % 300 == 0) {
            events[i].emplace<1>();
        } else {
            events[i] = Click{i, 2};
        }
    }
}

static uint64_t frame() {
    uint64_t sum = 0;
    for (const Event &event : events) {
        const Click *click = std::get_if<Click>(&event);
        sum += click ? click->x + click->y : 1;
    }
    return sum;
}
