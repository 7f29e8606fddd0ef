#pragma once

#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "kiln/core/index.hpp"

namespace kiln {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// Host time spent in named regions, which Kokkos Tools and NVTX profilers also see.
class Timers {
 public:
  struct Total {
    double seconds = 0;
    double own_seconds = 0;  ///< Without the regions inside it.
    Size calls = 0;
  };

  /// Lasts until the end of its scope. It does not wait for the device.
  class [[nodiscard]] Region {
   public:
    Region(Timers& timers, const std::string& name);
    ~Region();
    Region(const Region&) = delete;
    Region& operator=(const Region&) = delete;

   private:
    Timers& timers_;
  };

  /// Totals by path, such as "solve/halo". A region follows the one that holds it.
  const std::map<std::string, Total>& totals() const { return totals_; }

  /// The time in all regions of this name, wherever they were opened.
  double seconds(const std::string& name) const;

 private:
  struct Open {
    std::string path;
    Stopwatch watch;
    double inner_seconds = 0;
  };
  std::vector<Open> open_;
  std::map<std::string, Total> totals_;
};

}  // namespace kiln
