#include "kiln/driver/job.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "kiln/core/text.hpp"
#include "kiln/core/version.hpp"
#include "kiln/deck/tables.hpp"
#include "kiln/driver/reporting/sides.hpp"
#include "kiln/driver/run/deck_inputs.hpp"
#include "kiln/driver/run/mesh_from_deck.hpp"
#include "kiln/driver/run/options.hpp"
#include "kiln/driver/run/settings.hpp"
#include "kiln/driver/study/resize.hpp"
#include "kiln/io/checkpoint.hpp"
#include "kiln/io/files.hpp"
#include "kiln/linalg/loop.hpp"
#include "kiln/mesh/cells/entity_counts.hpp"
#include "kiln/mesh/geometry.hpp"
#include "kiln/mesh/mesh_data.hpp"
#include "kiln/runtime/transport/transport.hpp"

namespace kiln {
namespace {

Runtime start_runtime(const Deck& deck, const internal::RunOptions& run) {
  RuntimeOptions options = run.runtime;
  options.reproducible = deck["reproducible"].otherwise("false").flag();
  if (const DeckValue compiler = deck["gpu_compiler"]) options.gpu_compiler = compiler.choice({"nvrtc", "clang"});
  if (const DeckValue way = deck["transport"]) options.transport = way.choice(internal::Transport::choices());
  Runtime runtime = run.runtime_for ? run.runtime_for(options) : Runtime(options);
  const int ranks = runtime.communicator().size();
  runtime.log().progress("Kiln {}: {} on {} rank{}", version(), deck.file().string(), ranks, ranks == 1 ? "" : "s");
  runtime.log().progress("  backend   {}: {}", to_string(runtime.device().backend()), runtime.device().description());
  runtime.log().progress("            {}", runtime.device().reason());
  if (!runtime.transport().sends_nothing()) runtime.log().progress("  transport {}", runtime.transport().description());
  internal::start_loops(runtime);
  return runtime;
}

// An app may have a use of its own for these keys.
Deck without(Deck deck, const std::vector<std::string>& own_keys) {
  for (const std::string key : {"tables", "inputs", "gradient"}) {
    if (std::ranges::count(own_keys, key) > 0) deck = deck.with(key + "=null");
  }
  return deck;
}

Scope scope_of(const Job& job, const Deck& deck) {
  const Scope scope = Scope::of_points(job.dimension())
                          .with_parameters(deck["parameters"], job.gradient_parameters())
                          .in_elements(job.dimension());
  return internal::with_inputs(internal::with_tables(scope, job.runtime.communicator(), deck["tables"]), job,
                               deck["inputs"]);
}

}  // namespace

Job::Job(const Deck& its_deck, const internal::RunOptions& options, const std::vector<std::string>& own_keys)
    : deck(its_deck),
      output(options.output_for(deck)),
      runtime(start_runtime(deck, options)),
      setup_(std::in_place, runtime.timers(), "setup"),
      gradient_parameters_(internal::gradient_parameters(without(deck, own_keys))),
      degree(static_cast<int>(deck["degree"].integer(1, Space::max_degree))),
      mesh(internal::with_sides(
          internal::mesh_from_deck(runtime, without(deck, own_keys), degree, gradient_parameters_), deck)),
      scope(scope_of(*this, without(deck, own_keys))),
      quadrature(internal::quadrature_from(deck["quadrature"], mesh, degree, "gauss")),
      summary{.backend = to_string(runtime.device().backend()),
              .device = runtime.device().name(),
              .ranks = runtime.communicator().size(),
              .dimension = dimension(),
              .degree = degree,
              .elements = mesh.global_elements()},
      options_(options),
      output_settings_(std::make_shared<internal::OutputSettings>(deck)) {
  log().progress("  mesh      {} elements in {}D, with geometry of degree {}", internal::format_count(summary.elements),
                 dimension(), mesh.geometry_degree());
}

bool Job::revolve_if_axisymmetric() {
  const auto is_axisymmetric = [](const DeckValue& material) {
    const auto same_letter = [](unsigned char a, char b) { return std::tolower(a) == b; };
    return std::ranges::equal(material["plane"].otherwise("").text(), std::string_view("axisymmetric"), same_letter);
  };
  const std::vector<DeckValue> materials = deck["materials"].entries();
  const auto first = std::ranges::find_if(materials, is_axisymmetric);
  if (first == materials.end()) return false;
  if (const auto other = std::ranges::find_if_not(materials, is_axisymmetric); other != materials.end()) {
    other->fail("'{}' is axisymmetric, so this needs `plane: axisymmetric` too.", first->key());
  }
  if (summary.dofs > 0) throw InputError("An app must call revolve_if_axisymmetric before make_space.");
  mesh = (*first)["plane"].blame([&] { return revolved(mesh); });
  log().progress("            axisymmetric, with x as the radius");
  return true;
}

Space Job::make_space(int components) {
  Space space(runtime, mesh, {.degree = degree, .components = components});
  summary.dofs = space.global_size();
  log().progress("  unknowns  {} of degree {}", internal::format_count(summary.dofs), degree);
  if (!mesh.data().unsplit.empty()) {
    const int times = internal::refinements(deck);
    const auto native =
        internal::EntityCounts::of(mesh).refined(-times).before_splitting(mesh.data().unsplit).refined(times);
    log().notice("the split {} have {} unknowns. With `mesh.simplices: native` they would have {}.",
                 native.cells().plural(), internal::format_count(summary.dofs),
                 internal::format_count(std::llround(native.nodes(degree)) * components));
  }
  return space;
}

void Job::prefer_lobatto() { quadrature = internal::quadrature_from(deck["quadrature"], mesh, degree, "lobatto"); }

solvers::Options Job::solver_options(bool is_linear) const {
  const internal::WorkLimits& limits = options_.limits;
  solvers::Options solver = internal::solver_options_from(deck["solver"], own_solver_keys);
  solver.name = fmt::format("the {} solve", summary.app);
  solver.tolerance = is_linear ? limits.linear_tolerance.value_or(solver.tolerance)
                               : std::max(solver.tolerance, limits.tightest_newton_tolerance);
  if (!limits.allows_fewer_iterations) {
    const solvers::Options usual;
    solver.max_iterations = std::max(solver.max_iterations, usual.max_iterations);
    solver.max_newton_iterations = std::max(solver.max_newton_iterations, usual.max_newton_iterations);
  }
  return solver;
}

int Job::repeats(int wanted) const { return std::min(wanted, options_.limits.repeats); }

Over Job::on(const DeckValue& boundary, const std::string& region) const {
  boundary.blame([&] { mesh.boundary(boundary.key()); });
  // Outer faces have only one side, and there an app may have a use of its own for the key.
  if (!boundary.is_map() || !boundary["side"] || !internal::lacks_side(mesh, boundary.key())) {
    return {region, boundary.key(), quadrature};
  }
  return {region, internal::seen_from(mesh, boundary.key(), boundary["side"]), quadrature};
}

void Job::begin() {
  if (has_begun()) return;
  prepare_folder(runtime.communicator(), output);
  // A run with time steps may be resuming from them, so its checkpointer decides.
  if (options_.overwrite && !options_.restarts) Checkpoints::remove(runtime.communicator(), output);
  if (runtime.communicator().rank() == 0) {
    // An earlier run's summary must not speak for this one, should it be killed.
    std::error_code none_there;
    std::filesystem::remove(output / "summary.json", none_there);
  }
  runtime.device().synchronize();
  setup_.reset();
}

}  // namespace kiln
