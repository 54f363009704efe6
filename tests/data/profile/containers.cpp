// A type in each kind of container. Every frame reads `used` once in each of 1,000 items.
#include <cacheduel/profile.h>

#include <algorithm>
#include <array>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <new>
#include <unordered_map>
#include <vector>

enum { items = 1000 };

namespace game {
template <int> struct Item {
    char before[20] = {};
    int used = 1;
    char after[104] = {};
};

struct Actor {
    virtual ~Actor() = default;
    int used = 1;
    char after[116] = {};
};
} // namespace game

using game::Item;

static std::array<Item<9>, items> global;
static volatile int sink;

template <class Items> static void visit(const Items &all) {
    for (const auto &item : all) {
        sink = item->used;
    }
}

int main() {
    std::vector<Item<1>> vector;
    std::list<Item<2>> list(items);
    std::deque<Item<3>> deque(items);
    std::map<int, Item<4>> map;
    std::unordered_map<int, Item<5>> hashed;
    std::vector<std::unique_ptr<Item<6>>> unique;
    std::vector<std::shared_ptr<Item<7>>> shared;
    auto array = std::make_unique<Item<8>[]>(items);
    std::vector<std::unique_ptr<game::Actor>> actors;
    for (int i = 0; i < items; i++) {
        vector.emplace_back(); // vector
        map[i].used = hashed[i].used = global.at(i).used = 1;
        unique.push_back(std::make_unique<Item<6>>());
        shared.push_back(std::make_shared<Item<7>>());
        actors.emplace_back(new game::Actor); // actors
    }
    for (int frame = 0; frame < 3; frame++) {
        auto is_unused = [](const auto &item) { return item.used == 0; };
        sink = std::any_of(list.begin(), list.end(), is_unused);
        for (int i = 0; i < items; i++) {
            sink = std::max(vector[i].used, frame); // library
            sink = deque[i].used + map[i].used + hashed[i].used + array[i].used + global[i].used;
        }
        visit(unique);
        visit(shared);
        visit(actors);
        CD_FRAME();
    }
    try {
        ::operator delete(::operator new (~size_t{0} / 4 + static_cast<size_t>(sink)));
    } catch (const std::bad_alloc &) {
        return 0;
    }
    return 1;
}
