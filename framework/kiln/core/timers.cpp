#include "kiln/core/timers.hpp"

#ifdef KILN_HAS_CUDA
#include <nvtx3/nvToolsExt.h>
#endif

#include "kiln/core/host.hpp"

namespace kiln {

Timers::Region::Region(Timers& timers, const std::string& name) : timers_(timers) {
  internal::push_profiling_region(name);
#ifdef KILN_HAS_CUDA
  nvtxRangePushA(name.c_str());
#endif
  timers_.open_.push_back({.path = timers_.open_.empty() ? name : timers_.open_.back().path + "/" + name});
}

Timers::Region::~Region() {
  const Open& region = timers_.open_.back();
  const double seconds = region.watch.seconds();
  Total& total = timers_.totals_[region.path];
  total.seconds += seconds;
  total.own_seconds += seconds - region.inner_seconds;
  ++total.calls;
  timers_.open_.pop_back();
  if (!timers_.open_.empty()) timers_.open_.back().inner_seconds += seconds;
#ifdef KILN_HAS_CUDA
  nvtxRangePop();
#endif
  internal::pop_profiling_region();
}

double Timers::seconds(const std::string& name) const {
  double sum = 0;
  for (const auto& [path, total] : totals_) {
    // Only the outermost region of the name counts, so that nesting does not count time twice.
    const std::string wrapped = "/" + path + "/";
    const std::size_t first = wrapped.find("/" + name + "/");
    if (first != std::string::npos && first + name.size() + 2 == wrapped.size()) sum += total.seconds;
  }
  return sum;
}

}  // namespace kiln
