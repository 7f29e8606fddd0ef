#pragma once

#include <memory>
#include <span>
#include <string>

#include "kiln/core/error.hpp"
#include "kiln/core/host.hpp"
#include "kiln/core/text.hpp"

namespace kiln::internal {

/// Rows of equal width in host memory, uninitialised at first. Copies share the memory.
template <class T>
class HostRows {
 public:
  HostRows() = default;
  HostRows(Size rows, Size width, const std::string& label)
      : memory_(allocate_host(rows * width * Size{sizeof(T)}, label)), rows_(rows), width_(width) {
    if (!memory_) {
      throw Error("Out of host memory: the {} need {}.", label, format_bytes(rows * width * Size{sizeof(T)}));
    }
  }

  Size width() const { return width_; }
  std::span<T> operator[](Size row) { return {start() + row * width_, static_cast<std::size_t>(width_)}; }
  std::span<const T> operator[](Size row) const { return {start() + row * width_, static_cast<std::size_t>(width_)}; }
  std::span<T> all() { return {start(), static_cast<std::size_t>(rows_ * width_)}; }
  std::span<const T> all() const { return {start(), static_cast<std::size_t>(rows_ * width_)}; }

 private:
  T* start() const { return static_cast<T*>(memory_.get()); }

  std::shared_ptr<void> memory_;
  Size rows_ = 0, width_ = 0;
};

}  // namespace kiln::internal
