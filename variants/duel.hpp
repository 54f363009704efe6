/* The C++ side of duel.h, which includes it. A case is a class and one line:
 *
 *     struct Map {
 *         explicit Map(cd_duel *duel);       // or a default constructor
 *         void prepare(cd_duel *duel);       // optional
 *         void frame(cd_duel *duel);         // timed; it and prepare may take no argument
 *         void answer(cd_duel *duel) const;  // optional
 *         static constexpr const char *summary = "row by row";  // optional
 *     };
 *     CD_CLASS(flow, by_rows, Map);
 *
 * It needs C++17. */
#ifndef CACHEDUEL_DUEL_HPP
#define CACHEDUEL_DUEL_HPP

#include "duel.h"

#include <exception>
#include <type_traits>

/* Answers with a number or an enum, or with any array or container of them. */
template <class Value> void cd_answer(cd_duel *duel, const char *name, const Value &value) {
    static_assert(!std::is_pointer_v<Value>, "cd_answer takes a value or a container, no pointer");
    if constexpr (std::is_same_v<Value, float>) {
        cd_answer_floats(duel, name, &value, 1);
    } else if constexpr (std::is_same_v<Value, double>) {
        cd_answer_doubles(duel, name, &value, 1);
    } else if constexpr (std::is_integral_v<Value> || std::is_enum_v<Value>) {
        cd_answer_integer(duel, name, static_cast<int64_t>(value));
    } else {
        for (const auto &element : value) { /* for a struct, call cd_answer for each field */
            cd_answer(duel, name, element);
        }
    }
}

/* For CD_CLASS only. */
namespace cd_detail {

template <class Call> auto failing_on_exceptions([[maybe_unused]] cd_duel *duel, Call call) {
#ifdef __cpp_exceptions
    try {
        return call();
    } catch (const std::exception &exception) {
        char why[256] = "it threw an exception: ";
        cd_fail(duel, strncat(why, exception.what(), sizeof why - 1 - strlen(why)));
    }
#else
    return call();
#endif
}

template <class Case, auto method> void call(void *state, cd_duel *duel) {
    constexpr bool takes_duel = std::is_invocable_v<decltype(method), Case &, cd_duel *>;
    static_assert(takes_duel || std::is_invocable_v<decltype(method), Case &>,
                  "prepare, frame and answer are member functions that take a cd_duel *");
    failing_on_exceptions(duel, [&] {
        if constexpr (takes_duel) {
            (static_cast<Case *>(state)->*method)(duel);
        } else {
            (static_cast<Case *>(state)->*method)();
        }
    });
}

template <class Case> void *create(cd_duel *duel) {
    constexpr bool takes_duel = std::is_constructible_v<Case, cd_duel *>;
    static_assert(takes_duel || std::is_default_constructible_v<Case>,
                  "a case needs a public constructor that takes a cd_duel *, or nothing");
    return failing_on_exceptions(duel, [&] {
        if constexpr (takes_duel) {
            return new Case(duel);
        } else {
            return new Case();
        }
    });
}

template <class Case> void answer(const void *state, cd_duel *duel) {
    call<Case, &Case::answer>(const_cast<void *>(state), duel);
}

template <class Case> void destroy(void *state) {
    delete static_cast<Case *>(state);
}

/* Each of these is null unless the class has a public member of that name. */
template <class Case, class = void> constexpr decltype(cd_case::prepare) prepare_of = nullptr;
template <class Case>
constexpr decltype(cd_case::prepare) prepare_of<Case, std::void_t<decltype(&Case::prepare)>> =
    call<Case, &Case::prepare>;

template <class Case, class = void> constexpr decltype(cd_case::answer) answer_of = nullptr;
template <class Case>
constexpr decltype(cd_case::answer) answer_of<Case, std::void_t<decltype(&Case::answer)>> =
    answer<Case>;

template <class Case, class = void> constexpr const char *summary_of = nullptr;
template <class Case>
constexpr const char *summary_of<Case, std::void_t<decltype(&Case::summary)>> = Case::summary;

} // namespace cd_detail

/* The class comes last, since a template's arguments may hold commas. */
#define CD_CLASS(PATTERN, NAME, ...)                                                               \
    CD_DECLARE(                                                                                    \
        cd_case, cd_case_##PATTERN##_##NAME, #PATTERN, #NAME,                                      \
        .create = cd_detail::create<__VA_ARGS__>, .prepare = cd_detail::prepare_of<__VA_ARGS__>,   \
        .frame = cd_detail::call<__VA_ARGS__, &__VA_ARGS__::frame>,                                \
        .answer = cd_detail::answer_of<__VA_ARGS__>, .destroy = cd_detail::destroy<__VA_ARGS__>,   \
        .summary = cd_detail::summary_of<__VA_ARGS__>)

#endif
