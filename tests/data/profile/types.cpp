// Data whose type no allocation tells. Each frame reads the field `used` of every item once.
#include <cacheduel/profile.h>

#include <cstdlib>
#include <cstring>
#include <memory_resource>
#include <new>
#include <optional>
#include <vector>

#define ALONE __attribute__((noinline))

namespace {

constexpr int count = 4096;
volatile long sink;

template <int Kind> struct Item {
    char before[64] = {};
    int used = Kind;
    char after[60] = {};
};

struct Arena {
    char *start = static_cast<char *>(std::calloc(1, 8 << 20));
    size_t top = 0;

    ALONE void *take(size_t bytes) {
        return start + (top += bytes) - bytes;
    }
};

// Two types take turns in a pool, and only one is read.
struct Linked {
    Linked *next = nullptr;
    char cold[112] = {};
    int used = 1;
};

struct Unread {
    char text[128] = "never read";
};

ALONE Linked *make_list(Arena &arena) {
    Linked *first = nullptr;
    for (int i = 0; i < count; i++) {
        sink = (new (arena.take(sizeof(Unread))) Unread)->text[0] != 0;
        first = new (arena.take(sizeof(Linked))) Linked{first};
    }
    return first;
}

ALONE void walk_list(const Linked *first) {
    for (const Linked *link = first; link; link = link->next) {
        sink = link->used;
    }
}

template <class Type> ALONE void walk(const Type *items) {
    for (int i = 0; i < count; i++) {
        sink = items[i].used;
    }
}

// The same memory holds two types in each frame, and then plain numbers.
ALONE void reuse(void *scratch) {
    walk(static_cast<Item<1> *>(scratch));
    walk(reinterpret_cast<Item<2> *>(static_cast<char *>(scratch) + 64));
    const int *pixels = static_cast<int *>(scratch);
    for (int i = 0; i < count; i++) {
        sink = pixels[32 * i + 32];
    }
}

// The column of an archetype is bytes, until a system casts it.
struct Column {
    char *bytes;
    size_t stride;
};

ALONE void add_component(void *place) {
    new (place) Item<3>;
}

ALONE void walk_column(const Column &column) {
    for (size_t i = 0; i < count; i++) {
        const auto *item = reinterpret_cast<const Item<3> *>(column.bytes + i * column.stride);
        sink = item->used;
    }
}

struct Shape {
    int kind;
    union {
        struct {
            float centre[2], radius;
        } circle;
        struct {
            float corners[30];
            int used;
        } polygon;
    };
};

ALONE void walk_shapes(const Shape *shapes) {
    for (int i = 0; i < count; i++) {
        sink = shapes[i].polygon.used;
    }
}

struct Counted {
    long references = 0;
    int used = 1;
};

struct Prop : virtual Counted {
    char path[104] = {};
};

// Only this knows the struct. The helpers get a pointer to a number, and a base class.
struct Agent {
    char cold[64];
    float used[3];
    char colder[52];
};

ALONE void read_far_away(const float *vector) {
    sink = static_cast<long>(vector[0]);
}

inline long first_of(const float *vector) {
    const volatile float &first = vector[0];
    return static_cast<long>(first);
}

ALONE void steer(const Agent *agents, const Agent *others) {
    for (int i = 0; i < count; i++) {
        sink = first_of(others[i].used); // steer
    }
    for (int i = 0; i < count; i++) {
        read_far_away(agents[i].used);
    }
}

ALONE void spawn(Agent *agents) {
    for (int i = 0; i < count; i++) {
        agents[i].used[1] = static_cast<float>(sink);
    }
}

struct Entity {
    long id = 0, parent = 0;
    int used = 1;
};

template <int Kind> struct Monster : Entity { char own[104 + 128 * Kind] = {}; };

ALONE void walk_entities(Entity *const *entities) {
    for (int i = 0; i < count; i++) {
        sink = entities[i]->used;
    }
}

template <class Type> ALONE Type *construct(Arena &arena) {
    return new (arena.take(sizeof(Type))) Type;
}

} // namespace

struct Grid {
    unsigned short *cells;
};

Grid grid;

int main() {
    Arena arena;
    const Linked *list = make_list(arena);
    void *scratch = arena.take((count + 2) * sizeof(Item<1>));
    CD_WATCH(static_cast<Item<9> *>(scratch), count);
    Column column{static_cast<char *>(arena.take(count * sizeof(Item<3>))),
                  sizeof(Item<3>) + sink % 1};
    for (size_t i = 0; i < count; i++) {
        add_component(column.bytes + i * column.stride);
    }
    auto *shapes = static_cast<Shape *>(arena.take(count * sizeof(Shape)));
    auto *agents = static_cast<Agent *>(arena.take(2 * sizeof(Agent) * count));
    spawn(agents);
    grid.cells = static_cast<unsigned short *>(arena.take(count * 128UL));
    std::vector<Entity *> entities;
    for (int i = 0; i < count / 2; i++) {
        entities.push_back(construct<Monster<0>>(arena));
        entities.push_back(construct<Monster<1>>(arena));
    }
    std::vector<Prop> props(count);
    std::pmr::vector<Item<4>> pooled(count);
    std::vector<std::optional<Item<5>>> maybe(count, Item<5>{});
    Item<6> on_stack[count];
    for (int frame = 0; frame < 4; frame++) {
        walk_list(list);
        reuse(scratch);
        walk_column(column);
        walk_shapes(shapes);
        steer(agents, agents + count);
        walk_entities(entities.data());
        walk(props.data());
        walk(pooled.data());
        walk(on_stack);
        for (const auto &item : maybe) {
            sink = item->used;
        }
        for (int i = 0; i < count; i++) {
            sink = grid.cells[64L * i];
        }
        CD_FRAME();
    }
}
