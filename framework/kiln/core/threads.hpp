// Set-up loops on the host's cores. Debian's Kokkos has no threads, so these are the standard library's.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "kiln/core/index.hpp"

namespace kiln::internal {

/// The numbers of the cores on which this process may run.
std::vector<int> allowed_cores();

/// How many threads a loop may use. It is 1 until a runtime has found this rank's share of the cores.
int host_threads();
void set_host_threads(int count);
/// Counts the threads that work in the background, whose cores the loops leave to them.
void add_busy_threads(int change);

/// Calls task(i) for i in [0, count), side by side. Of the tasks that throw, the first one's exception is passed on.
/// Tasks may not call MPI.
void for_tasks(const std::string& label, Size count, const std::function<void(Size)>& task);

/// Enough of a loop's iterations to be worth starting a thread.
constexpr Size piece_size = 4096;

/// The same as body(begin, end) on the pieces of [0, count).
template <class Body>
void for_ranges(const std::string& label, Size count, const Body& body, Size piece = piece_size) {
  for_tasks(label, divide_up(count, piece), [&](Size i) { body(i * piece, std::min(count, (i + 1) * piece)); });
}

/// What body(begin, end) returns for each piece, in order. The pieces do not depend on the number of threads.
template <class Body>
auto results_of_ranges(const std::string& label, Size count, const Body& body, Size piece = piece_size) {
  std::vector<decltype(body(count, count))> results(divide_up(count, piece));
  for_ranges(label, count, [&](Size begin, Size end) { results[begin / piece] = body(begin, end); }, piece);
  return results;
}

/// The same as body(i) for i in [0, count).
template <class Body>
void parallel_for(const std::string& label, Size count, const Body& body, Size piece = piece_size) {
  const auto run_range = [&](Size begin, Size end) {
    for (Size i = begin; i < end; ++i) body(i);
  };
  for_ranges(label, count, run_range, piece);
}

/// Gives an empty vector `size` zeros. The system takes longer to hand out fresh pages than to fill them, so all
/// threads ask for some.
template <class T>
void resize_in_parallel(std::vector<T>& values, Size size) {
  values.reserve(size);
  constexpr Size page = 4096 / sizeof(T), pages_per_piece = 1024;
  const auto touch = [first = values.data()](Size i) { std::construct_at(first + i * page); };
  parallel_for("fresh pages", size / page, touch, pages_per_piece);
  values.resize(size);
}

}  // namespace kiln::internal
