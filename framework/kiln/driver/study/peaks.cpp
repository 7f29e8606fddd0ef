#include "kiln/driver/study/peaks.hpp"

#include <algorithm>
#include <functional>

#include "kiln/linalg/vector.hpp"

namespace kiln::internal {
namespace {

constexpr int chains = 12, links = 2048;

constexpr const char* multiply_adds = R"(
#if KILN_GPU
using Lanes = double;
#else
using Lanes = double __attribute__((vector_size(8 * LANES)));
#endif

KILN_KERNEL void multiply_adds(long count, double factor, double* sums) {
  for (long i : kiln::points(count)) {
    Lanes* sum = reinterpret_cast<Lanes*>(sums) + i;
    Lanes x[CHAINS];
    for (int c = 0; c < CHAINS; ++c) x[c] = *sum + double(c);
    for (int link = 0; link < LINKS; ++link) {
      KILN_UNROLL for (int c = 0; c < CHAINS; ++c) x[c] = x[c] * factor + factor;
    }
    for (int c = 0; c < CHAINS; ++c) *sum += x[c];
  }
})";

// Calls a second on all ranks together, in the best of several batches.
double best_rate(const Runtime& runtime, const std::function<void()>& work) {
  constexpr int batches = 8, calls = 4;
  const Communicator& ranks = runtime.communicator();
  double best = 0;
  for (int batch = 0; batch < batches; ++batch) {
    runtime.device().synchronize();
    ranks.barrier();
    const Stopwatch watch;
    for (int call = 0; call < calls; ++call) work();
    runtime.device().synchronize();
    best = std::max(best, calls * ranks.size() / ranks.max(watch.seconds()));
  }
  return best;
}

double bytes_per_second(const Runtime& runtime) {
  Vector x(runtime, Size{1} << (runtime.device().is_gpu() ? 26 : 24), "bandwidth test");
  Vector y = like(x, "bandwidth test"), z = like(x, "bandwidth test");
  fill(x, 1);
  fill(y, 2);
  return 3.0 * sizeof(double) * x.size() * best_rate(runtime, [&] { combine(0.5, x, 0.25, y, z); });
}

double flops_per_second(const Runtime& runtime) {
  const bool is_gpu = runtime.device().is_gpu();
  const int lanes = is_gpu ? 1 : Device::simd_bytes() / static_cast<int>(sizeof(double));
  const long count = is_gpu ? 1 << 22 : 1 << 9;
  const Source source{.name = "peak",
                      .text = multiply_adds,
                      .defines = {{"LANES", std::to_string(lanes)},
                                  {"CHAINS", std::to_string(chains)},
                                  {"LINKS", std::to_string(links)}},
                      .kernels = {"multiply_adds"}};
  const Kernel kernel = runtime.jit().compile(source).kernel("multiply_adds");
  Vector sums(runtime, count * lanes, "arithmetic test");
  sums.zero();
  const auto launch = [&] { kernel.launch_over(count, count, 0.5, sums.modify(Side::device)); };
  return 2.0 * chains * links * sums.size() * best_rate(runtime, launch);
}

}  // namespace

Peaks measure_peaks(const Runtime& runtime) { return {bytes_per_second(runtime), flops_per_second(runtime)}; }

}  // namespace kiln::internal
