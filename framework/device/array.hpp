#pragma once

#include <memory>
#include <span>
#include <string>

#include "kiln/core/index.hpp"
#include "kiln/device/memory.hpp"

namespace kiln {

/// Values with a copy on the host and one on the device, moved only when the one asked for is stale. On the CPU
/// backend the two are one. A span is good until the next access from the other side.
template <class T>
class Array {
 public:
  Array() = default;
  /// Allocates on first use. The label names the array in errors and profiles.
  Array(const Device& device, Size size, std::string label);
  /// Copies the values straight to the device, and keeps no second copy on the host.
  Array(const Device& device, std::span<const T> values, std::string label);
  Array(Array&&) noexcept = default;
  Array& operator=(Array&&) noexcept = default;

  Size size() const;

  /// Invalidates nothing. Reading what was never set is an error.
  std::span<const T> read(Side side = Side::host) const;
  /// For overwriting every value: nothing is copied, and the other side becomes stale.
  std::span<T> write(Side side = Side::host);
  /// For reading and changing: the other side becomes stale.
  std::span<T> modify(Side side = Side::host);

  /// Copies from the caller's memory.
  void assign(std::span<const T> values, Side side = Side::host);
  /// Takes over the caller's memory, which is released through the pointer's deleter.
  void adopt(std::shared_ptr<T[]> values, Side side = Side::host);
  /// Works in the caller's memory until give_back.
  void borrow(std::span<T> values, Side side = Side::host);
  /// Brings the borrowed memory up to date and lets go of it.
  std::span<T> give_back(Side side = Side::host);

  /// Sets every byte to zero, on the device.
  void zero();

  /// Grows with each access that may change the values.
  Size version() const;
  /// A second handle to the same values, which keeps them alive.
  Array share() const;

 private:
  std::shared_ptr<internal::Memory> memory_;
};

}  // namespace kiln
