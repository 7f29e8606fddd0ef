#include "kiln/driver/job.hpp"

#include "kiln/core/text.hpp"
#include "kiln/core/version.hpp"
#include "kiln/driver/mesh_from_deck.hpp"
#include "kiln/io/files.hpp"

namespace kiln::apps {
namespace {

Runtime start_runtime(const Deck& deck, RuntimeOptions options) {
  options.reproducible = deck["reproducible"].otherwise("false").flag();
  if (const DeckValue compiler = deck["gpu_compiler"]) options.gpu_compiler = compiler.choice({"nvrtc", "clang"});
  Runtime runtime(options);
  const int ranks = runtime.communicator().size();
  runtime.log().progress("Kiln {}: {} on {} rank{}", version(), deck.file().string(), ranks, ranks == 1 ? "" : "s");
  runtime.log().progress("  backend   {}: {}", to_string(runtime.device().backend()), runtime.device().description());
  runtime.log().progress("            {}", runtime.device().reason());
  return runtime;
}

}  // namespace

Job::Job(const Deck& its_deck, const RunOptions& its_options)
    : deck(its_deck),
      options(its_options),
      output(options.output_for(deck)),
      runtime(start_runtime(deck, options.runtime)),
      setup_(std::in_place, runtime.timers(), "setup"),
      degree(static_cast<int>(deck["degree"].integer(1, Space::max_degree))),
      mesh(mesh_from_deck(runtime, deck, degree)),
      scope(Scope::of_points(dimension()).with_parameters(deck["parameters"])),
      writing(deck),
      quadrature(quadrature_from(deck["quadrature"], degree, "gauss")),
      summary{.backend = to_string(runtime.device().backend()),
              .device = runtime.device().name(),
              .ranks = runtime.communicator().size(),
              .dimension = dimension(),
              .degree = degree,
              .elements = mesh.global_elements()} {
  log().progress("  mesh      {} elements in {}D, with geometry of degree {}", internal::format_count(summary.elements),
                 dimension(), mesh.geometry_degree());
}

Space Job::make_space(int components) {
  Space space(runtime, mesh, {.degree = degree, .components = components});
  summary.dofs = space.global_size();
  log().progress("  unknowns  {} of degree {}", internal::format_count(summary.dofs), degree);
  return space;
}

Over Job::on(const DeckValue& boundary, const std::string& region) const {
  boundary.blame([&] { mesh.boundary(boundary.key()); });
  return {region, boundary.key(), quadrature};
}

void Job::begin() {
  prepare_folder(runtime.communicator(), output);
  if (runtime.communicator().rank() == 0) {
    // An earlier run's summary must not speak for this one, should it be killed.
    std::error_code none_there;
    std::filesystem::remove(output / "summary.json", none_there);
  }
  runtime.device().synchronize();
  setup_.reset();
}

}  // namespace kiln::apps
