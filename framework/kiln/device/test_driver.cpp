#include "kiln/device/test_driver.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "kiln/core/error.hpp"
#include "kiln/core/host.hpp"

namespace kiln::internal {
namespace {

// NaN as a float or a double, and -1 as an integer.
constexpr int poison = 0xFF;

// A GPU's queue is finite too, so a host that never waits cannot run ahead for ever.
constexpr Size longest_queue = 1024;

// Each side's pages carry a protection key, by which a thread opens or closes them all without a system call: see
// pkeys(7). A key is -1 where there are none.
struct Keys {
  int host = pkey_alloc(0, 0), device = pkey_alloc(0, PKEY_DISABLE_ACCESS);
};

const Keys& keys() {
  static const Keys of_process;
  return of_process;
}

void set_access(int key, bool is_open) {
  if (key >= 0) pkey_set(key, is_open ? 0 : PKEY_DISABLE_ACCESS);
}

// Opens device memory for a scope.
class OnDevice {
 public:
  explicit OnDevice(bool reaches_host) {
    set_access(keys().device, true);
    set_access(keys().host, reaches_host);
  }
  ~OnDevice() {
    set_access(keys().device, false);
    set_access(keys().host, true);
  }
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
};

std::shared_ptr<void> poisoned_pages(Size bytes, int key) {
  const std::size_t length = std::max<Size>(bytes, 1);
  constexpr int usable = PROT_READ | PROT_WRITE;
  void* start = mmap(nullptr, length, usable, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  std::shared_ptr<void> pages(start, [length](void* data) { munmap(data, length); });
  std::memset(start, poison, length);
  if (key >= 0 && pkey_mprotect(start, length, usable, key) != 0) return nullptr;
  return pages;
}

}  // namespace

TestDriver::TestDriver() {
  has_own_memory = true;
  // Threads that start later inherit this one's access.
  set_access(keys().host, true);
}

bool TestDriver::guards_memory() { return keys().host >= 0 && keys().device >= 0; }

std::shared_ptr<void> TestDriver::freed_after_queue(std::shared_ptr<void> memory) {
  void* data = memory.get();
  if (data == nullptr) return nullptr;
  return {data,
          [self = shared_from_this(), memory = std::move(memory)](void*) { self->run_until(self->tasks_queued()); }};
}

std::shared_ptr<void> TestDriver::allocate(Size bytes, const std::string& /*label*/) {
  return freed_after_queue(poisoned_pages(bytes, keys().device));
}

std::shared_ptr<void> TestDriver::allocate_on_host(Size bytes, const std::string& /*label*/) {
  return poisoned_pages(bytes, keys().host);
}

std::shared_ptr<void> TestDriver::allocate_pinned(Size bytes, const std::string& /*label*/) {
  return freed_after_queue(poisoned_pages(bytes, keys().host));
}

void TestDriver::mark_stale(void* data, Size bytes, Side side) {
  // Kernels that were queued before still read the old values.
  if (side == Side::device) run_until(tasks_queued());
  const OnDevice access(true);
  std::memset(data, poison, bytes);
}

void TestDriver::queue_kernel(std::function<void()> kernel) {
  queue([kernel = std::move(kernel)] {
    const OnDevice access(false);
    kernel();
  });
}

void TestDriver::queue_for_other_ranks(std::function<void()> kernel) {
  queue_kernel(std::move(kernel));
  if (!recording_) run_until(tasks_queued());
}

void TestDriver::copy(void* target, const void* source, Size bytes) {
  queue([=] {
    const OnDevice access(true);
    std::memmove(target, source, bytes);
  });
}

void TestDriver::zero(void* target, Size bytes) {
  queue_kernel([=] { std::memset(target, 0, bytes); });
}

void TestDriver::queue(Task task) {
  if (recording_) return recording_->push_back(std::move(task));
  queue_.push_back(std::move(task));
  run_until(tasks_queued() - longest_queue);
}

void TestDriver::run_until(Size task) {
  while (tasks_done_ < task) {
    const Task next = std::move(queue_.front());
    queue_.pop_front();
    ++tasks_done_;
    next();
  }
}

void TestDriver::wait_for(Size task) {
  if (recording_) throw Error("Recorded work may not wait for the device, nor move an array between host and device.");
  run_until(task);
}

void TestDriver::synchronize() { wait_for(tasks_queued()); }

Event TestDriver::event() {
  const auto self = shared_from_this();
  const auto mark = std::make_shared<Size>(0);
  return {[self, mark] { *mark = self->tasks_queued(); }, [self, mark] { self->wait_for(*mark); }};
}

Recording TestDriver::record(std::function<void()> work) {
  recording_.emplace();
  try {
    work();
  } catch (...) {
    recording_.reset();
    throw;
  }
  return Recording([self = shared_from_this(), tasks = *std::exchange(recording_, std::nullopt)] {
    for (const Task& task : tasks) self->queue(task);
  });
}

}  // namespace kiln::internal
