#pragma once

#include <memory>
#include <span>
#include <string>

#include "kiln/core/error.hpp"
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
  Array(const Device& device, Size size, std::string label)
      : memory_(std::make_shared<internal::Memory>(device, size * value_bytes, std::move(label))) {}
  /// Copies the values straight to the device, and keeps no second copy on the host.
  Array(const Device& device, std::span<const T> values, std::string label)
      : Array(device, std::ssize(values), std::move(label)) {
    memory_->assign(values.data(), values.size_bytes(), Side::host, Side::device);
  }
  Array(Array&&) noexcept = default;
  Array& operator=(Array&&) noexcept = default;

  Size size() const { return memory_ ? memory_->bytes() / value_bytes : 0; }

  /// Invalidates nothing. Reading what was never set is an error.
  std::span<const T> read(Side side = Side::host) const { return view(memory_ ? memory_->read(side) : nullptr); }
  /// For overwriting every value: nothing is copied, and the other side becomes stale.
  std::span<T> write(Side side = Side::host) { return view(memory_ ? memory_->write(side) : nullptr); }
  /// For reading and changing: the other side becomes stale.
  std::span<T> modify(Side side = Side::host) { return view(memory_ ? memory_->modify(side) : nullptr); }

  /// Copies from the caller's memory.
  void assign(std::span<const T> values, Side side = Side::host) {
    memory().assign(values.data(), values.size_bytes(), side, side);
  }
  /// Takes over the caller's memory, which is released through the pointer's deleter.
  void adopt(std::shared_ptr<T[]> values, Side side = Side::host) { memory().adopt(std::move(values), side); }
  /// Works in the caller's memory until give_back.
  void borrow(std::span<T> values, Side side = Side::host) {
    memory().borrow(values.data(), values.size_bytes(), side);
  }
  /// Brings the borrowed memory up to date and lets go of it. The array is then unset.
  std::span<T> give_back(Side side = Side::host) { return view(memory().give_back(side)); }

  /// Sets every byte to zero, on the device.
  void zero() {
    if (memory_) memory_->zero();
  }

  /// Internal: how many more values would fit behind those on the device. It is set before the first use.
  Size room() const { return memory_ ? memory_->room() / value_bytes : 0; }
  void set_room(Size values) { memory().set_room(values * value_bytes); }

  /// Grows with each access that may change the values.
  Size version() const { return memory_ ? memory_->version() : 0; }
  Transfers transfers() const { return memory_ ? memory_->transfers() : Transfers{}; }
  bool shares_with(const Array& other) const { return memory_ == other.memory_; }
  /// Internal: whether no other handle has these values.
  bool is_last_handle() const { return memory_.use_count() == 1; }
  /// A second handle to the same values, which keeps them alive.
  Array share() const {
    Array other;
    other.memory_ = memory_;
    return other;
  }

 private:
  static constexpr Size value_bytes = sizeof(T);

  std::span<T> view(void* data) const { return {static_cast<T*>(data), static_cast<std::size_t>(size())}; }
  internal::Memory& memory() const {
    if (!memory_) throw InputError("This array has no device and no size. Give it both when you make it.");
    return *memory_;
  }

  std::shared_ptr<internal::Memory> memory_;
};

}  // namespace kiln
