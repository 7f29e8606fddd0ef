// Times one nonlinear weak form in C++ and in Rust. KILN_GPU_COMPILER chooses the compiler for a GPU.
//
// usage: bench_compilers CRATE [ELEMENTS_PER_SIDE [ARCHITECTURE]]
// CRATE is examples/rust. With an architecture, the kernels are also compiled for it.
#include <algorithm>
#include <cmath>

#include "kiln/mesh/box.hpp"
#include "kiln/operator/operator.hpp"
#include "rate.hpp"

namespace kiln {
namespace {

void measure(const Space& space, const std::string& language, QFunction form) {
  const Operator f(space, form.set("crowding", 2).set("rate", 1));
  Vector u = space.vector(), y = space.vector();
  std::ranges::transform(space.node_ids(), u.write().begin(), [](GlobalIndex id) { return std::sin(id); });
  const Jacobian recomputed = f.jacobian(u, {.tangent = Tangent::recomputed}),
                 stored = f.jacobian(u, {.tangent = Tangent::stored});
  const auto report = [&](const char* what, const std::function<void()>& apply) {
    const double speed = gdofs_per_second(space, apply), size = norm(y);
    space.runtime().log().progress("{:5} {:20} {:8.3f} GDoF/s   |y| = {:.13g}", language, what, speed, size);
  };
  report("residual", [&] { f.apply(u, y); });
  report("Jacobian, recomputed", [&] { recomputed.apply(u, y); });
  report("Jacobian, stored", [&] { stored.apply(u, y); });
}

}  // namespace
}  // namespace kiln

int main(int argc, char** argv) try {
  using namespace kiln;
  if (argc < 2) throw InputError("usage: bench_compilers CRATE [ELEMENTS_PER_SIDE [ARCHITECTURE]]");
  const Runtime runtime({.log = Log::terminal(true), .also_compile_for = argc > 3 ? argv[3] : ""});
  const Size side = argc > 2 ? std::stoi(argv[2]) : runtime.device().is_gpu() ? 48 : 20;
  const Space space(runtime, box_mesh(runtime.communicator(), {.elements = {side, side, side}, .kershaw = 0.3}),
                    {.degree = 4});
  runtime.log().progress("{} unknowns of degree 4 on {}; GPU compiler {}", space.global_size(), runtime.device().name(),
                         runtime.jit().gpu_compiler());
  measure(space, "C++", QFunction::from_file(runtime, std::filesystem::path(argv[1]) / "fisher.hpp", "Fisher"));
  measure(space, "Rust", QFunction::from_rust(runtime, argv[1], "Fisher"));
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
