// Runs a suite on every backend:
//
//   using Vectors = testing::OnBackends;
//   TEST_P(Vectors, Add) { Vector x(runtime(), 10); ... }
//   KILN_TEST_ON_BACKENDS(Vectors);
//
// The CPU backend is the test device (kiln/device/test_driver.hpp), unless KILN_TEST_DEVICE=0.
#pragma once

#include <gtest/gtest.h>

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "kiln/device/driver.hpp"
#include "kiln/runtime/runtime.hpp"

namespace kiln::testing {

/// Collective. The process's one runtime of this kind, so that tests share its kernels.
inline const Runtime& shared_runtime(Backend backend, bool reproducible = false) {
  // Never destroyed: MPI and Kokkos may have ended before static objects do.
  static auto& runtimes = *new std::map<std::pair<Backend, bool>, Runtime>;
  const RuntimeOptions options{.backend = backend, .reproducible = reproducible};
  return runtimes.try_emplace({backend, reproducible}, options).first->second;
}

/// Whether arrays have two copies. On the plain CPU they have one, and nothing is ever transferred.
inline bool has_own_memory(const Device& device) { return device.driver().has_own_memory; }

/// How often the host has waited for all of the device's work, as it does for each transfer.
inline Size host_waits(const Device& device) { return device.driver().waits; }

/// How often a timed region has run, inside any others.
inline Size times_entered(const Runtime& runtime, const std::string& name) {
  Size calls = 0;
  for (const auto& [path, region] : runtime.timers().totals()) {
    if (("/" + path).ends_with("/" + name)) calls += region.calls;
  }
  return calls;
}

class OnBackends : public ::testing::TestWithParam<Backend> {
 protected:
  void SetUp() override {
    if (GetParam() != Backend::cuda) return;
    const Device& best = shared_runtime(Backend::automatic).device();
    if (!best.is_gpu()) GTEST_SKIP() << best.reason();
  }

  static const Runtime& runtime() { return shared_runtime(GetParam()); }
  static const Runtime& reproducible_runtime() { return shared_runtime(GetParam(), true); }
  /// Collective. A new runtime on the test's backend.
  static Runtime runtime_with(RuntimeOptions options) {
    options.backend = GetParam();
    return Runtime(options);
  }
};

inline std::string backend_name(const ::testing::TestParamInfo<Backend>& info) {
  return info.param == Backend::cuda ? "Cuda" : "Cpu";
}

}  // namespace kiln::testing

/// The tests are named Suite.Test/Cpu and Suite.Test/Cuda.
#define KILN_TEST_ON_BACKENDS(Suite)                                                                \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::Values(::kiln::Backend::cpu, ::kiln::Backend::cuda), \
                           ::kiln::testing::backend_name)
