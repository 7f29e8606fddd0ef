#include "kiln/device/memory.hpp"

#include <cstddef>
#include <utility>

#include "kiln/core/error.hpp"
#include "kiln/device/driver.hpp"

namespace kiln::internal {
namespace {

Side other(Side side) { return side == Side::host ? Side::device : Side::host; }

const char* name_of(Side side) { return side == Side::host ? "host" : "device"; }

}  // namespace

Memory::Memory(Device device, Size bytes, std::string label)
    : device_(std::move(device)), bytes_(bytes), label_(std::move(label)), two_sides_(device_.driver().has_own_memory) {
  if (bytes < 0) throw InputError("The array '{}' cannot have a negative size.", label_);
}

void Memory::invalidate_other(Side side) {
  Copy& stale = copy_on(other(side));
  if (stale.current && stale.data) device_.driver().mark_stale(stale.data.get(), bytes_, other(side));
  stale.current = false;
}

void Memory::allocate(Side side) {
  if (bytes_ == 0) return;
  const Size room = side == Side::device || !two_sides_ ? room_ : 0;
  copy_on(side).data = device_.allocate(bytes_ + room, label_, side);
  if (room > 0) device_.zero(static_cast<std::byte*>(copy_on(side).data.get()) + bytes_, room);
}

void Memory::refresh(Side side) {
  if (bytes_ > 0) {
    const Copy& source = copy_on(other(side));
    if (!source.current) throw InputError("The values of '{}' are read before they are set.", label_);
    if (!copy_on(side).data) allocate(side);
    transfer(copy_on(side).data.get(), side, source.data.get(), other(side));
  }
  copy_on(side).current = true;
}

void Memory::transfer(void* target, Side to, const void* source, Side from) {
  device_.copy(target, source, bytes_);
  if (to == Side::host || from == Side::host) device_.synchronize();
  if (two_sides_ && to != from) ++(to == Side::host ? transfers_.to_host : transfers_.to_device);
}

void Memory::require_size(Size bytes) const {
  if (bytes != bytes_) throw InputError("'{}' holds {} bytes, but the values given take {}.", label_, bytes_, bytes);
}

void Memory::assign(const void* values, Size bytes, Side from, Side to) {
  require_size(bytes);
  transfer(write(to), to, values, from);
}

void Memory::adopt(std::shared_ptr<void> values, Side side) {
  if (copies_[0].lent_as || copies_[1].lent_as)
    throw InputError("'{}' still works in borrowed memory. Call give_back first.", label_);
  if (!values && bytes_ > 0) throw InputError("'{}' was given a null pointer for its values.", label_);
  // Queued kernels may still use the memory that is let go.
  if (copy_on(side).data) device_.synchronize();
  copy_on(side).data = std::move(values);
  room_ = 0;
  changed(side);
}

void Memory::borrow(void* values, Size bytes, Side side) {
  require_size(bytes);
  adopt(std::shared_ptr<void>(values, [](void*) {}), side);
  copy_on(side).lent_as = side;
}

void* Memory::give_back(Side side) {
  if (copy_on(side).lent_as != side) throw InputError("'{}' has borrowed no memory on the {}.", label_, name_of(side));
  void* values = read(side);
  device_.synchronize();
  // The array is left unset even if the other side has a copy, so that it behaves as on the CPU, which has none.
  copy_on(side) = {};
  copy_on(other(side)).current = false;
  ++version_;
  return values;
}

void Memory::zero() { device_.zero(write(Side::device), bytes_); }

}  // namespace kiln::internal
