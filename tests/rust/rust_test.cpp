#include <csignal>

#include "tests/jit/workshop.hpp"
#include "tests/operator/fixtures.hpp"

namespace kiln::testing {
namespace {

const std::string crate = KILN_SOURCE_DIR "/tests/rust/forms";

const std::string medley_in_cpp = R"(
  double weights[2] = {0.25, -3}, exponent = 1.5;
  KILN_FIELDS(weights, exponent)
  auto operator()(const auto& at) const {
    constexpr int dimension = decltype(at.x)::size;
    const auto a = at.u[0], b = at.u[1];
    const auto first = select(a > 0, sqrt(a), -exp(a)) + log(b * b + 1) / (cos(a) + 2) + at.u_t[1] * at.t;
    const auto second = (pow(abs(b) + 1, exponent) - tanh(min(a, b))) * (sin(max(a, b)) / 2 - at.x[dimension - 1]) - at.normal[0];
    const auto flux = [&](int c, int d) { return at.grad_u[1 - c][dimension - 1 - d] * at.u[c] * weights[c]; };
    return Integrand{Vec{first, second}, make_mat<2, dimension>(flux)};
  })";

bool rust_has(const std::string& target) {
  const auto rustc = internal::Program::find({"rustc"});
  if (!rustc) return false;
  const std::string folder = rustc->run({"--print=target-libdir", "--target=" + target}, {}).output;
  return std::filesystem::exists(folder.substr(0, folder.find('\n')));
}

class Rust : public OnBackends {
 protected:
  void SetUp() override {
    if (!internal::Program::find({"cargo"})) GTEST_SKIP() << "Rust is not installed";
    if (GetParam() == Backend::cuda && !rust_has("nvptx64-nvidia-cuda")) GTEST_SKIP() << "Rust has no GPU target";
    OnBackends::SetUp();
  }

  static Space space_of(const Runtime& runtime, int components) {
    return {runtime, bent_box(runtime.communicator(), {3, 3}, 1), {.degree = 2, .components = components}};
  }
};
KILN_TEST_ON_BACKENDS(Rust);

TEST_P(Rust, GivesTheResidualAndJacobianOfItsTwinInCpp) {
  const Space space = space_of(runtime(), 2);
  const Vector u = scrambled(space), direction = scrambled(space, 1), history = scrambled(space, 2);
  const auto operator_of = [&](QFunction form) {
    form.set("exponent", 2.5);
    Operator sum = Operator(space, form) + Operator(space, form, {.boundary = "xmax"});
    sum.set_time(0.7);
    sum.set_rate(3, history);
    return sum;
  };
  const Operator rust = operator_of(QFunction::from_rust(runtime(), crate, "Medley"));
  const Operator cpp = operator_of(qfunction(runtime(), medley_in_cpp));
  EXPECT_TRUE(near(space, applied(rust, u), applied(cpp, u)));

  const Jacobian from_rust = rust.jacobian(u, {.tangent = Tangent::recomputed});
  const Vector expected = applied(cpp.jacobian(u, {.tangent = Tangent::recomputed}), direction);
  EXPECT_TRUE(near(space, applied(from_rust, direction), expected));

  FloatVector rounded = space.vector<float>(), product = like(rounded);
  std::ranges::copy(direction.read(), rounded.write().begin());
  from_rust.apply(rounded, product);
  EXPECT_TRUE(near(std::vector<double>(product.read().begin(), product.read().end()), expected.read(), 1e-4));
}

TEST_P(Rust, DescribesItsFormsAndRefusesMisuse) {
  QFunction medley = QFunction::from_rust(runtime(), crate, "Medley");
  EXPECT_EQ(medley.context().get("weights"), (std::vector{0.25, -3.0}));
  EXPECT_FALSE(medley.promises().is_linear);
  EXPECT_TRUE(QFunction::from_rust(runtime(), crate + "/Cargo.toml", "Fragile").promises().is_linear);

  const Space scalars = space_of(runtime(), 1);
  EXPECT_TRUE(fails_with([&] { applied(Operator(scalars, medley), scrambled(scalars)); }, {"N components"}));
  EXPECT_TRUE(
      fails_with([&] { QFunction::from_rust(runtime(), crate, "Medly"); }, {"Did you mean 'Medley'", "Fragile"}));
  EXPECT_TRUE(fails_with([&] { QFunction::from_rust(runtime(), crate + "/src", "Medley"); }, {"not a Rust crate"}));
  const ScopedVariable cargo("CARGO", "no-such-cargo");
  EXPECT_TRUE(fails_with([&] { QFunction::from_rust(runtime(), crate, "Medley"); }, {"no-such-cargo", "rustup"}));
}

TEST(RustDeathTest, APanicNamesItsLine) {
  if (!internal::Program::find({"cargo"})) GTEST_SKIP() << "Rust is not installed";
  const Runtime& runtime = shared_runtime(Backend::cpu);
  const Space space(runtime, box_mesh(runtime.communicator(), {{2}}));
  Operator fragile(space, QFunction::from_rust(runtime, crate, "Fragile"));
  const Vector u = scrambled(space);
  applied(fragile, u);
  fragile.set_time(2);
  EXPECT_EXIT(applied(fragile, u), ::testing::KilledBySignal(SIGABRT), "panicked at src/lib.rs:3[0-9]");
}

using RustForSm90 = ::testing::TestWithParam<std::string>;
INSTANTIATE_TEST_SUITE_P(, RustForSm90, ::testing::Values("nvrtc", "clang"),
                         [](const auto& info) { return info.param; });

TEST_P(RustForSm90, IsLinkedIntoTheFusedKernel) {
  const Runtime runtime({.backend = Backend::cpu, .also_compile_for = "sm_90", .gpu_compiler = GetParam()});
  if (!runtime.jit().can_compile_for_gpu() || !rust_has("nvptx64-nvidia-cuda")) GTEST_SKIP() << "a compiler is missing";
  const Space space(runtime, bent_box(runtime.communicator(), {3, 3}, 1), {.degree = 2, .components = 2});
  const QFunction medley = QFunction::from_rust(runtime, crate, "Medley");
  applied(Operator(space, medley), scrambled(space));

  Source source = QFunction::from_rust(runtime, crate, "Fragile").source();
  source.text +=
      "KILN_KERNEL void call(const double* in, double* out) { kiln::kernel::rust_entry<3, true>(in, in, out); }";
  source.kernels = {"call"};
  EXPECT_NE(runtime.jit().precompile({source}, "sm_90")[0].image.find("panicked"), std::string::npos);
  source.linked.ptx = ".address_size 64";
  EXPECT_TRUE(fails_with([&] { runtime.jit().precompile({source}, "sm_90"); }, {"kiln_rust_Fragile_dual_3"}));
}

}  // namespace
}  // namespace kiln::testing
