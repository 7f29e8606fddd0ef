#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "kiln/device/driver.hpp"

namespace kiln::internal {

/// The CPU, made as strict as a GPU, so that tests without one find mistakes with memory and order. KILN_TEST_DEVICE=1
/// puts it in the CPU's place. It runs the CPU's own kernels, but:
///
/// - Arrays have a copy on each side. A copy that is new or stale is filled with NaN.
/// - Work is queued, and done only when the host waits. A recording keeps the arguments that it was made with.
/// - Host code that touches device memory crashes, as does a kernel that touches an array's host copy.
class TestDriver : public CpuDriver, public std::enable_shared_from_this<TestDriver> {
 public:
  TestDriver();

  /// Whether the last of the three holds. It needs memory protection keys, which older processors lack.
  static bool guards_memory();

  std::shared_ptr<void> allocate(Size bytes, const std::string& label) override;
  std::shared_ptr<void> allocate_on_host(Size bytes, const std::string& label) override;
  std::shared_ptr<void> allocate_pinned(Size bytes, const std::string& label) override;
  void mark_stale(void* data, Size bytes, Side side) override;
  void queue_kernel(std::function<void()> kernel) override;
  /// A kernel that other ranks wait for. Nothing works off this queue behind the host, so it is done at once, unless it
  /// is being recorded.
  void queue_for_other_ranks(std::function<void()> kernel);
  void copy(void* target, const void* source, Size bytes) override;
  void zero(void* target, Size bytes) override;
  void synchronize() override;
  Event event() override;
  Recording record(std::function<void()> work) override;

 private:
  using Task = std::function<void()>;

  /// Memory that is freed only after the queued work, which may still use it.
  std::shared_ptr<void> freed_after_queue(std::shared_ptr<void> memory);
  void queue(Task task);
  /// Tasks are counted from the driver's first.
  Size tasks_queued() const { return tasks_done_ + std::ssize(queue_); }
  void run_until(Size task);
  void wait_for(Size task);

  std::deque<Task> queue_;
  Size tasks_done_ = 0;
  std::optional<std::vector<Task>> recording_;
};

}  // namespace kiln::internal
