#pragma once

#include <optional>
#include <string>

#include "kiln/core/error.hpp"

namespace kiln {

/// What a try_ function gives: a value, or the message that its plain form would have thrown.
template <class T = bool>
struct [[nodiscard]] Outcome {
  std::optional<T> value;
  std::string failure;

  explicit operator bool() const { return value.has_value(); }
};

namespace internal {

template <class Work>
auto attempt(const Work& work) -> Outcome<decltype(work())> {
  try {
    return {.value = work()};
  } catch (const Error& error) {
    return {.failure = error.what()};
  }
}

}  // namespace internal
}  // namespace kiln
