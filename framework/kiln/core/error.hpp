#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace kiln {

/// Something could not be done: a write, an allocation, a launch. The command line exits with status 1.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message) : std::runtime_error(message) {}

  template <class First, class... Rest>
  Error(fmt::format_string<First, Rest...> text, First&& first, Rest&&... rest)
      : Error(fmt::format(text, std::forward<First>(first), std::forward<Rest>(rest)...)) {}
};

/// A deck, mesh, header or argument is wrong. The command line exits with status 2.
class InputError : public Error {
 public:
  using Error::Error;
};

/// The caller has asked for the work to end: see RuntimeOptions::is_interrupted.
class Interrupted : public Error {
 public:
  using Error::Error;
};

/// A solver did not reach its tolerance.
class SolveError : public Error {
 public:
  using Error::Error;
};

}  // namespace kiln
