#pragma once

#include <array>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "kiln/linalg/vector.hpp"

namespace kiln {
namespace internal {

/// One argument of a loop, as its kernel receives it.
union LoopArgument {
  double number;
  const void* entries;
};

template <class T>
constexpr const char* loop_type = nullptr;
template <>
inline constexpr const char* loop_type<double> = "double";
template <>
inline constexpr const char* loop_type<const Vector&> = "const double*";
template <>
inline constexpr const char* loop_type<Vector&> = "double*";
template <>
inline constexpr const char* loop_type<const FloatVector&> = "const float*";
template <>
inline constexpr const char* loop_type<FloatVector&> = "float*";

template <class Result>
constexpr int loop_sums = std::is_void_v<Result>           ? 0
                          : std::is_same_v<Result, double> ? 1
                                                           : -1;
template <std::size_t count>
inline constexpr int loop_sums<std::array<double, count>> = count >= 1 && count <= 8 ? static_cast<int>(count) : -1;

/// The part of a VectorLoop that does not depend on its signature.
class CompiledLoop {
 public:
  /// `types` are the loop_type of each parameter.
  CompiledLoop(const Runtime& runtime, const std::string& text, const std::string& name,
               const std::vector<std::string>& types, int sums);

  /// Throws unless a vector of this runtime and size goes with those before it. Their size is `count`, or -1 if none.
  void admit(const Runtime& owner, Size size, Size& count) const;
  void run(Size count, std::span<const LoopArgument> arguments, std::span<double> sums) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace internal

template <class Signature>
class VectorLoop;

/// One pass over vectors, on the device, by a function of the user's that acts on one entry of each: a shared handle.
///
///   const VectorLoop<double(double, const Vector&, Vector&)> step(runtime, R"(
///     double step(double dt, double rate, double& u) { u += dt * rate; return u * u; })", "step");
///   const double sum_of_squares = step(dt, rate, u);
///
/// A parameter is a `double`, or a reference to a Vector or FloatVector, which the loop may change unless it is const.
/// The result is `void`; or `double`, the sum over all ranks of what the function returns; or `std::array<double, N>`,
/// up to 8 such sums of a function that returns a Vec. In reproducible mode no result depends on the partition.
template <class Result, class... Parameters>
class VectorLoop<Result(Parameters...)> {
  static_assert(((internal::loop_type<Parameters> != nullptr) && ...),
                "A loop's parameter is a double, or a reference to a Vector or FloatVector");
  static_assert((std::is_reference_v<Parameters> || ...), "A loop needs at least one vector");
  static_assert(internal::loop_sums<Result> >= 0, "A loop returns void, double, or a std::array of 1 to 8 doubles");

 public:
  /// Compiles the function `name` of the text, which has a QFunction's mathematics. Collective.
  VectorLoop(const Runtime& runtime, const std::string& text, const std::string& name)
      : loop_(runtime, text, name, {internal::loop_type<Parameters>...}, internal::loop_sums<Result>) {}

  /// The vectors must be of one size, and have values. A loop with sums waits for the device, and is collective.
  Result operator()(Parameters... arguments) const {
    Size count = -1;
    (admit(arguments, count), ...);
    std::array<double, internal::loop_sums<Result>> sums{};
    loop_.run(count, std::array{on_device(arguments)...}, sums);
    if constexpr (std::is_same_v<Result, double>) {
      return sums[0];
    } else if constexpr (!std::is_void_v<Result>) {
      return sums;
    }
  }

 private:
  void admit(double /*number*/, Size& /*count*/) const {}
  template <class T>
  void admit(const BasicVector<T>& vector, Size& count) const {
    loop_.admit(vector.runtime(), vector.size(), count);
  }

  static internal::LoopArgument on_device(double number) { return {.number = number}; }
  template <class T>
  static internal::LoopArgument on_device(const BasicVector<T>& vector) {
    return {.entries = vector.read(Side::device).data()};
  }
  template <class T>
  static internal::LoopArgument on_device(BasicVector<T>& vector) {
    return {.entries = vector.modify(Side::device).data()};
  }

  internal::CompiledLoop loop_;
};

}  // namespace kiln
