#pragma once

#include <memory>
#include <optional>
#include <string>

#include "kiln/core/index.hpp"
#include "kiln/device/device.hpp"

namespace kiln {

/// How often an array has moved between its sides.
struct Transfers {
  Size to_device = 0, to_host = 0;
};

namespace internal {

/// The bytes of an Array, and the knowledge of which side holds their latest values.
class Memory {
 public:
  Memory(Device device, Size bytes, std::string label);

  Size bytes() const { return bytes_; }
  /// Bytes behind the values in the device's copy, which start as zeros and never move. The caller's memory has none.
  Size room() const { return room_; }
  /// Before the first use.
  void set_room(Size bytes) { room_ = bytes; }
  Size version() const { return version_; }
  Transfers transfers() const { return transfers_; }

  void* read(Side side) {
    if (!copy_on(side).current) refresh(side);
    return copy_on(side).data.get();
  }
  void* write(Side side) {
    if (!copy_on(side).data) allocate(side);
    return changed(side);
  }
  void* modify(Side side) {
    read(side);
    return changed(side);
  }

  /// Copies bytes that lie on the side `from` into the side `to`.
  void assign(const void* values, Size bytes, Side from, Side to);
  void adopt(std::shared_ptr<void> values, Side side);
  void borrow(void* values, Size bytes, Side side);
  void* give_back(Side side);
  void zero();

 private:
  struct Copy {
    std::shared_ptr<void> data;
    bool current = false;
    std::optional<Side> lent_as;  ///< Set while the data is the caller's.
  };

  Copy& copy_on(Side side) { return copies_[two_sides_ && side == Side::device ? 1 : 0]; }
  void* changed(Side side) {
    if (two_sides_) invalidate_other(side);
    copy_on(side).current = true;
    ++version_;
    return copy_on(side).data.get();
  }
  void invalidate_other(Side side);
  void allocate(Side side);
  void refresh(Side side);
  void transfer(void* target, Side to, const void* source, Side from);
  void require_size(Size bytes) const;

  Device device_;
  Size bytes_, room_ = 0;
  std::string label_;
  bool two_sides_;
  Copy copies_[2];
  Size version_ = 0;
  Transfers transfers_;
};

}  // namespace internal
}  // namespace kiln
