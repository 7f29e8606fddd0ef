#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "kiln/core/system.hpp"
#include "kiln/operator/codegen/kernel_source.hpp"
#include "kiln/operator/terms/linear_plans.hpp"
#include "kiln/operator/terms/linear_term.hpp"
#include "kiln/operators/diffusion.hpp"
#include "kiln/operators/mass.hpp"
#include "tests/operator/reference.hpp"

namespace kiln::testing {
namespace {

struct Case {
  std::vector<Size> elements;
  int degree, components = 1, points = degree + 2, geometry_degree = 1;
  bool is_lobatto = false;
};

void expect_reference(const Runtime& runtime, const Case& c, const std::vector<Tangent>& tangents) {
  SCOPED_TRACE(
      fmt::format("{}D, degree {}, {} components, {} points", c.elements.size(), c.degree, c.components, c.points));
  const Space space(runtime, bent_box(runtime.communicator(), c.elements, c.geometry_degree), {c.degree, c.components});
  const Quadrature rule = c.is_lobatto ? Quadrature::lobatto(c.points) : Quadrature::gauss(c.points);
  const Operator transport(space, coupled_transport(runtime, c.components), {.quadrature = rule});
  const Vector u = scrambled(space);
  const std::vector<double> expected = reference_apply(space, rule, coupled_transport_reference, u);
  EXPECT_TRUE(near(gathered(space, applied(transport, u)), expected));
  for (const Tangent tangent : tangents) {
    EXPECT_TRUE(near(gathered(space, applied(transport.jacobian({.tangent = tangent}), u)), expected));
  }
}

using ParallelKernel = OnBackends;
using Kernels = OnBackends;

TEST_P(ParallelKernel, MatchesTheReferenceInEachDimension) {
  for (const Case& c : {Case{{2}, 3}, Case{{7, 5}, 2, 2, 4, 2}, Case{{5, 3, 3}, 2}}) {
    expect_reference(runtime(), c, {Tangent::stored, Tangent::recomputed});
  }
}

TEST_P(Kernels, TakeAnyPointsAndGeometry) {
  expect_reference(runtime(), {{1, 1, 1}, 5, 1, 11, 5}, {Tangent::stored});
  expect_reference(runtime(), {{13, 1, 1}, 4, 1, 3}, {});
  expect_reference(runtime(), {{2, 2, 1}, 3, 3, 4, 2, true}, {Tangent::stored});
  expect_reference(runtime(), {{3, 1, 1}, 1, 1, 1, 3}, {});
}

TEST_P(Kernels, TakeDegreesUpTo16WithUpTo5Components) {
  for (int degree = 1; degree <= 16; ++degree) expect_reference(runtime(), {{3, 1}, degree, 1 + degree % 3 * 2}, {});
  expect_reference(runtime(), {{1, 1, 1}, 8, 3}, {});
}

const Case too_big_for_shared_memory{{2, 1, 1}, 16, 5, 7};

TEST(KernelsOnCuda, TooBigForSharedMemoryFallBackAndSaySo) {
  const Device& best = shared_runtime(Backend::automatic).device();
  if (!best.is_gpu()) GTEST_SKIP() << best.reason();
  std::string notices;
  const Runtime watched({.log = Log([&](Log::Level, const std::string& line) { notices += line; })});
  expect_reference(watched, too_big_for_shared_memory, {});
  EXPECT_NE(notices.find("shared memory"), std::string::npos) << notices;
  EXPECT_NE(notices.find("registers"), std::string::npos) << notices;
}

// Only a GPU has that limit, but what is compiled for one shows the choice.
TEST(KernelsForSm90, WorkInDeviceMemoryOnlyIfTooBigForSharedMemory) {
  if (!shared_runtime(Backend::cpu).jit().can_compile_for_gpu()) GTEST_SKIP() << "There is no CUDA Toolkit.";
  const auto works_in_device_memory = [](const Case& c) {
    const internal::TemporaryFolder sources;
    setenv("KILN_DUMP_DIR", sources.path().c_str(), 1);
    const Runtime runtime({.backend = Backend::cpu, .also_compile_for = "sm_90"});
    unsetenv("KILN_DUMP_DIR");
    expect_reference(runtime, c, {});
    return std::ranges::any_of(std::filesystem::recursive_directory_iterator(sources.path()), [](const auto& file) {
      return internal::read_whole_file(file).value_or("").find("KILN_SCRATCH global") != std::string::npos;
    });
  };
  EXPECT_TRUE(works_in_device_memory(too_big_for_shared_memory));
  EXPECT_FALSE(works_in_device_memory({{2, 1, 1}, 1}));
}

// Large enough for unrolled kernels, and on a GPU for tuning among all schedules.
TEST_P(Kernels, OptimisedMassAndDiffusionMatchTheReference) {
  const Space space(runtime(), bent_box(runtime().communicator(), {23, 23, 23}, 1), {1, 2});
  const Jacobian sum = (operators::mass(space, {3}) + operators::diffusion(space, {2})).jacobian();
  const Vector u = scrambled(space);
  const auto form = [](const Triple&, const Jets& at) {
    return Jets{{3 * at.values[0], 3 * at.values[1]}, {2 * at.gradients[0], 2 * at.gradients[1]}};
  };
  EXPECT_TRUE(near(gathered(space, applied(sum, u)), reference_apply(space, Quadrature::gauss(3), form, u)));
}

TEST_P(ParallelKernel, SinglePrecisionAgreesWithDouble) {
  const Space space(runtime(), bent_box(runtime().communicator(), {5, 3, 3}, 1), {2});
  const Vector u = scrambled(space);
  for (const Tangent tangent : {Tangent::stored, Tangent::recomputed}) {
    const Jacobian jacobian = Operator(space, coupled_transport(runtime(), 1)).jacobian({.tangent = tangent});
    FloatVector x = space.vector<float>(), y = like(x);
    copy(u, x);
    jacobian.apply(x, y);
    Vector widened = like(u);
    copy(y, widened);
    EXPECT_TRUE(near(space, widened, applied(jacobian, u), 1e-5));
  }
}

TEST_P(ParallelKernel, BranchesGiveEachLaneItsOwnPath) {
  const Space space(runtime(), bent_box(runtime().communicator(), {7, 5}, 1), {2});
  const QFunction form = QFunction::from_source(runtime(), R"(
    #include <cmath>
    struct Branchy {
      auto operator()(const auto& at) const {
        auto halved = 8 * at.u;
        while (halved > 1) halved /= 2;
        if (at.u < -0.5) return Integrand{at.u, 2.0 * at.grad_u};
        return Integrand{halved + select(at.u > 0, std::sqrt(at.u), 1.0), (at.u > 0.3 ? at.u : 0.3) * at.grad_u};
      }
    };)",
                                                "Branchy");
  const auto reference = [](const Triple&, const Jets& at) {
    const double u = at.values[0];
    double halved = 8 * u;
    while (halved > 1) halved /= 2;
    if (u < -0.5) return Jets{{u}, {2 * at.gradients[0]}};
    return Jets{{halved + (u > 0 ? std::sqrt(u) : 1)}, {std::max(u, 0.3) * at.gradients[0]}};
  };
  const Vector u = scrambled(space);
  EXPECT_TRUE(near(gathered(space, applied(Operator(space, form), u)),
                   reference_apply(space, Quadrature::gauss(4), reference, u)));
}

TEST_P(ParallelKernel, ReproducibleModeGivesTheBitsOfOneRank) {
  const auto results = [&](const Runtime& on) {
    const Space space(on, bent_box(on.communicator(), {7, 5}, 2), {2, 2});
    const QFunction form = coupled_transport(on, 2);
    const Operator sum = Operator(space, form) + Operator(space, form, {.boundary = "all"});
    const Jacobian jacobian = sum.jacobian();
    return std::vector{gathered(space, applied(sum, scrambled(space))),
                       gathered(space, applied(jacobian, scrambled(space))), gathered(space, jacobian.diagonal())};
  };
  const auto spread = results(reproducible_runtime());
  EXPECT_EQ(spread, results(runtime_with({.communicator = MPI_COMM_SELF, .reproducible = true})));
  EXPECT_TRUE(near(spread[0], results(runtime())[0]));
}

TEST(KernelsForSm90, CompileWithoutAGpu) {
  const Runtime runtime({.backend = Backend::cpu,
                         .also_compile_for = shared_runtime(Backend::cpu).jit().can_compile_for_gpu() ? "sm_90" : ""});
  if (runtime.options().also_compile_for.empty()) GTEST_SKIP() << "There is no CUDA Toolkit.";
  expect_reference(runtime, {{2, 1, 1}, 1}, {Tangent::automatic});
  expect_reference(runtime, {{7, 5}, 2, 2, 4, 2}, {Tangent::recomputed});
  const Jit::Counts counts = runtime.jit().counts();
  EXPECT_GT(counts.compiled + counts.cached, 20) << "each launch shape has its own binary";
}

// A lambda that is left as a call puts the arguments and the lines in local memory, which makes a kernel 3 times
// slower.
TEST(KernelsForSm90, StayInRegistersWithEitherCompiler) {
  for (const char* compiler : {"nvrtc", "clang"}) {
    const Runtime runtime({.backend = Backend::cpu, .gpu_compiler = compiler});
    if (!runtime.jit().can_compile_for_gpu()) GTEST_SKIP() << compiler << " is missing.";
    const Space space(runtime, bent_box(runtime.communicator(), {2, 1, 1}, 1), {3});
    const Jacobian jacobian = operators::diffusion(space).jacobian();
    internal::Ports ports;
    const internal::KernelPlan plan =
        recomputing_plan({jacobian.terms().front()->term()}, ports, internal::Precision::full, 1);
    internal::Schedule schedule = likeliest_schedule(plan, internal::Target::of("sm_90"));
    schedule.resident_threads = 256;
    const std::vector binaries = runtime.jit().precompile({kernel_source(plan, schedule)}, "sm_90");
    EXPECT_EQ(binaries.front().attributes.front().local_bytes, 0) << compiler;
  }
}

KILN_TEST_ON_BACKENDS(ParallelKernel);
KILN_TEST_ON_BACKENDS(Kernels);

}  // namespace
}  // namespace kiln::testing
