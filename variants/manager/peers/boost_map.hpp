/* Boost's open-addressed map from ids, on the given allocator. */
#ifndef CACHEDUEL_MANAGER_BOOST_MAP_HPP
#define CACHEDUEL_MANAGER_BOOST_MAP_HPP

#include "object_map.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/version.hpp>

namespace {

template <typename Value>
using BoostMap = boost::unordered_flat_map<uint64_t, Value, boost::hash<uint64_t>, std::equal_to<>,
                                           Allocator<std::pair<const uint64_t, Value>>>;

} // namespace

#endif
