#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <type_traits>

#include "kiln/core/index.hpp"
#include "kiln/jit/outcome.hpp"

namespace kiln {

namespace internal {
class Function;
}

/// The size of a launch. The CPU runs the blocks in turn, each with one thread.
struct Shape {
  Size blocks = 1;
  int threads = 1;
  Size shared_bytes = 0;  ///< Dynamic shared memory for each block.
};

/// What a kernel needs of a GPU. All are zero on the CPU but the last.
struct KernelAttributes {
  int registers = 0;    ///< For each thread.
  int local_bytes = 0;  ///< For each thread: spilled registers, and arrays indexed at run time.
  int static_shared_bytes = 0;
  int max_threads = 1024;  ///< In a block.
};

/// A compiled function, ready to launch: a cheap, shared handle. A launch is queued on the device, and one of no blocks
/// or points does nothing. Arguments are copied as bytes, so they must have the very types of the parameters; their
/// number and sizes are checked. A span stands for the pointer to its first value.
class Kernel {
 public:
  Kernel() = default;
  explicit Kernel(std::shared_ptr<internal::Function> function) : function_(std::move(function)) {}

  explicit operator bool() const { return function_ != nullptr; }

  template <class... Arguments>
  void launch(const Shape& shape, const Arguments&... arguments) const {
    launch_values(shape, as_value(arguments)...);
  }
  /// Launches enough threads for a loop over kiln::points(count), in blocks that fill the GPU best.
  template <class... Arguments>
  void launch_over(Size count, const Arguments&... arguments) const {
    launch(shape_over(count), arguments...);
  }

  template <class... Arguments>
  Outcome<> try_launch(const Shape& shape, const Arguments&... arguments) const {
    return internal::attempt([&] { return launch(shape, arguments...), true; });
  }
  template <class... Arguments>
  Outcome<> try_launch_over(Size count, const Arguments&... arguments) const {
    return internal::attempt([&] { return launch_over(count, arguments...), true; });
  }

  /// For parameters known only at run time: the address and the size of each argument.
  void launch_packed(const Shape& shape, std::span<const void* const> addresses, std::span<const int> sizes) const;

  /// The shape that launch_over takes.
  Shape shape_over(Size count) const;
  KernelAttributes attributes() const;
  /// By CUDA's occupancy calculation: 0 if such a block does not fit. On the CPU it is 1.
  int blocks_per_multiprocessor(int threads, Size shared_bytes) const;

 private:
  template <class T>
  static const T& as_value(const T& value) {
    static_assert(std::is_trivially_copyable_v<T>,
                  "A kernel's arguments are numbers, pointers, spans and plain structs");
    return value;  // NOLINT(bugprone-return-const-ref-from-parameter): the launch ends before the argument does
  }
  template <class T, std::size_t extent>
  static T* as_value(const std::span<T, extent>& values) {
    return values.data();
  }
  template <class... Values>
  void launch_values(const Shape& shape, const Values&... values) const {
    static constexpr std::array<int, sizeof...(Values)> sizes{sizeof(Values)...};
    launch_packed(shape, std::array<const void*, sizeof...(Values)>{&values...}, sizes);
  }
  internal::Function& function() const;

  std::shared_ptr<internal::Function> function_;
};

}  // namespace kiln
