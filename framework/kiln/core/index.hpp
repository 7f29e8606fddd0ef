#pragma once

#include <cstdint>

namespace kiln {

/// The number of an element or node on one rank.
using Index = std::int32_t;

/// The number of an element or node in the whole mesh. It does not depend on the partition.
using GlobalIndex = std::int64_t;

/// A length or an offset. Products of sizes take this type, because they pass 2³¹.
using Size = std::int64_t;

constexpr Size power(Size base, int exponent) { return exponent == 0 ? 1 : base * power(base, exponent - 1); }

constexpr Size divide_up(Size count, Size group) { return (count + group - 1) / group; }

}  // namespace kiln
