// A* on a grid of rough ground, with three kinds of open list.
//
//     cacheduel run --add open_list.cpp
//
// They break ties differently, so they may find different paths. All must find the same cost.
#include <cacheduel/duel.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <set>
#include <vector>

using Cost = uint32_t;
using Tile = uint32_t;

constexpr Cost dearest_step = 4;

// An open list hands out the tile with the lowest estimate of a whole path's cost. One that cannot
// remove a tile may hand it out again, under an estimate that is out of date.
struct Open {
    Cost estimate;
    Tile tile;
    bool operator<(const Open &other) const {
        return estimate != other.estimate ? estimate < other.estimate : tile < other.tile;
    }
};

struct SortedSet {
    static constexpr const char *summary = "a std::set";
    std::set<Open> open;

    void clear() {
        open.clear();
    }
    void push(Open node) {
        open.insert(node);
    }
    void remove(Open node) {
        open.erase(node);
    }
    Open pop() {
        return open.extract(open.begin()).value();
    }
};

struct BinaryHeap {
    static constexpr const char *summary = "a binary heap in a std::vector";
    std::vector<Open> open;

    static constexpr auto is_dearer = [](Open a, Open b) { return a.estimate > b.estimate; };
    void clear() {
        open.clear();
    }
    void push(Open node) {
        open.push_back(node);
        std::push_heap(open.begin(), open.end(), is_dearer);
    }
    void remove(Open) {
    }
    Open pop() {
        std::pop_heap(open.begin(), open.end(), is_dearer);
        Open best = open.back();
        open.pop_back();
        return best;
    }
};

// A step raises the estimate by at most its cost and 1, so a few buckets in a ring hold all.
struct Buckets {
    static constexpr const char *summary = "a bucket for each estimate";
    std::array<std::vector<Open>, 8> buckets;
    size_t current = 0;
    static_assert(dearest_step + 1 < 8);

    void clear() {
        for (std::vector<Open> &bucket : buckets) {
            bucket.clear();
        }
    }
    void push(Open node) {
        buckets[node.estimate % buckets.size()].push_back(node);
    }
    void remove(Open) {
    }
    Open pop() {
        while (buckets[current].empty()) {
            current = (current + 1) % buckets.size();
        }
        Open best = buckets[current].back();
        buckets[current].pop_back();
        return best;
    }
};

template <class OpenList> class Search {
  public:
    static constexpr const char *summary = OpenList::summary;

    explicit Search(cd_duel *duel)
        : side(static_cast<Tile>(std::lround(std::sqrt(cd_size(duel))))),
          ground(size_t{side} * side), reached(ground.size()) {
        double rough = cd_parameter(duel, "rough");
        for (uint8_t &step : ground) {
            step = cd_random_float(duel) < rough ? 2 + cd_random(duel) % (dearest_step - 1) : 1;
        }
    }

    // From near one corner to near the opposite one, so that every frame is about as much work.
    void prepare(cd_duel *duel) {
        auto near_the_edge = [&] { return static_cast<Tile>(cd_random(duel) % (side / 8 + 1)); };
        start = near_the_edge() * side;
        start += near_the_edge();
        goal = (side - 1 - near_the_edge()) * side;
        goal += side - 1 - near_the_edge();
    }

    void frame(cd_duel *duel) {
        cd_phase(duel, "reset");
        std::fill(reached.begin(), reached.end(), unreached);
        open.clear();

        cd_phase(duel, "search");
        reach(start, 0);
        for (Open best = open.pop(); best.tile != goal; best = open.pop()) {
            if (best.estimate == reached[best.tile] + distance_to_goal(best.tile)) {
                expand(best.tile);
            }
        }
    }

    void answer(cd_duel *duel) const {
        cd_answer(duel, "the path's cost", reached[goal]);
    }

  private:
    static constexpr Cost unreached = std::numeric_limits<Cost>::max();

    Cost distance_to_goal(Tile tile) const {
        return std::abs(static_cast<int>(tile % side - goal % side)) +
               std::abs(static_cast<int>(tile / side - goal / side));
    }

    void reach(Tile tile, Cost cost) {
        if (cost >= reached[tile]) {
            return;
        }
        Cost ahead = distance_to_goal(tile);
        if (reached[tile] != unreached) {
            open.remove({reached[tile] + ahead, tile});
        }
        reached[tile] = cost;
        open.push({cost + ahead, tile});
    }

    void expand(Tile from) {
        auto step_to = [&](Tile to) { reach(to, reached[from] + ground[to]); };
        if (from % side > 0) {
            step_to(from - 1);
        }
        if (from % side < side - 1) {
            step_to(from + 1);
        }
        if (from >= side) {
            step_to(from - side);
        }
        if (from < ground.size() - side) {
            step_to(from + side);
        }
    }

    Tile side, start = 0, goal = 0;
    std::vector<uint8_t> ground; // the cost of a step onto each tile
    std::vector<Cost> reached;   // the lowest known cost from the start
    OpenList open;
};

CD_DUEL(astar, .item = "tile", .question = "Which open list is the fastest for A* on a grid?",
        .least_size = 16);
CD_PARAMETER(astar, rough, 0.5, 0, 1, "the share of tiles that cost more than one step");

CD_CLASS(astar, sorted_set, Search<SortedSet>);
CD_CLASS(astar, binary_heap, Search<BinaryHeap>);
CD_CLASS(astar, buckets, Search<Buckets>);
