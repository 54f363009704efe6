/* The given allocator for C++ containers, and the way back from exceptions to the C contracts. */
#ifndef CACHEDUEL_ALLOCATOR_HPP
#define CACHEDUEL_ALLOCATOR_HPP

#include "variant.h"

#include <algorithm>
#include <new>
#include <utility>
#include <vector>

/* Unnamed, so that a container which is compiled for two instruction sets stays two. */
namespace {

template <typename T> struct Allocator {
    using value_type = T;

    // NOLINTBEGIN(bugprone-sizeof-expression): T may be a pointer
    /* The default is for containers that stay empty. */
    Allocator(const cd_allocator *given = nullptr) : given(given) {
    }

    template <typename Other> Allocator(const Allocator<Other> &other) : given(other.given) {
    }

    T *allocate(size_t count) {
        void *block =
            cd_allocate_aligned(given, count, sizeof(T), std::max<size_t>(alignof(T), 16));
        return block ? static_cast<T *>(block) : throw std::bad_alloc();
    }

    void deallocate(T *block, size_t count) {
        cd_release(given, block, count, sizeof(T));
    }
    // NOLINTEND(bugprone-sizeof-expression)

    bool operator==(const Allocator &) const = default;

    const cd_allocator *given;
};

template <typename T> using Vector = std::vector<T, Allocator<T>>;

template <typename Work> bool has_memory_for(Work work) {
    try {
        work();
        return true;
    } catch (const std::bad_alloc &) {
        return false;
    }
}

/* A state keeps the allocator in its member `allocator`. */
template <typename State, typename... Arguments>
void *create(const cd_allocator *allocator, Arguments... arguments) {
    void *place = cd_allocate_aligned(allocator, 1, sizeof(State), CD_CACHE_LINE);
    if (place && !has_memory_for([&] { new (place) State(allocator, arguments...); })) {
        cd_release(allocator, std::exchange(place, nullptr), 1, sizeof(State));
    }
    return place;
}

template <typename State> void destroy(void *state) {
    const cd_allocator *allocator = static_cast<State *>(state)->allocator;
    static_cast<State *>(state)->~State();
    cd_release(allocator, state, 1, sizeof(State));
}

/* A member function as an operation: operation<&State::member>. */
template <auto member> struct Operation;

template <typename State, typename Result, typename... Arguments,
          Result (State::*member)(Arguments...)>
struct Operation<member> {
    static Result call(void *state, Arguments... arguments) {
        return (static_cast<State *>(state)->*member)(arguments...);
    }
};

template <typename State, typename Result, typename... Arguments,
          Result (State::*member)(Arguments...) const>
struct Operation<member> {
    static Result call(const void *state, Arguments... arguments) {
        return (static_cast<const State *>(state)->*member)(arguments...);
    }
};

template <auto member> constexpr auto operation = Operation<member>::call;

} // namespace

#endif
