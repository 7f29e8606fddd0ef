// What kiln.run calls.
#include <nanobind/stl/tuple.h>

#include "apps.hpp"
#include "bindings.hpp"
#include "kiln/driver/run/run_deck.hpp"

namespace kiln::python {
namespace {

bool serves(const Runtime& runtime, const RuntimeOptions& wanted) {
  int comparison = MPI_UNEQUAL;
  MPI_Comm_compare(runtime.communicator().handle(), wanted.communicator, &comparison);
  const RuntimeOptions& has = runtime.options();
  return comparison == MPI_CONGRUENT && has.backend == wanted.backend && has.reproducible == wanted.reproducible &&
         has.gpu_compiler == wanted.gpu_compiler && has.transport == wanted.transport;
}

// A runtime holds the kernels that it has loaded.
Runtime kept_runtime(const RuntimeOptions& options) {
  // Never destroyed, since MPI may have ended before they would be.
  static auto& kept = *new std::vector<Runtime>;
  const auto found = std::ranges::find_if(kept, [&](const Runtime& runtime) { return serves(runtime, options); });
  if (found == kept.end()) return kept.emplace_back(options);
  found->reset_measures();
  return *found;
}

auto run(const std::filesystem::path& file, const std::optional<std::string>& text,
         const std::vector<std::string>& assignments, const std::optional<std::filesystem::path>& output,
         const std::string& backend, nb::handle communicator, const std::optional<std::string>& restart,
         bool overwrite) {
  internal::RunOptions options{.runtime = runtime_options(backend, communicator),
                               .output = output.value_or(""),
                               .overwrite = overwrite,
                               .runtime_for = kept_runtime};
  Deck deck = text ? Deck::parse(*text, file) : Deck::read(Communicator(options.runtime.communicator), file);
  for (const std::string& assignment : assignments) deck = deck.with(assignment);
  std::optional<StopRequests> stop;
  if (deck["time"]) {
    options.restarts.emplace(internal::RestartOptions{restart, stop.emplace()});
  } else if (restart) {
    throw InputError("A restart needs a deck with time steps.");
  }
  const Summary summary = internal::run_deck(apps::all(), deck, options);
  return std::tuple(summary.json(), options.output_for(deck), summary.misses());
}

}  // namespace

void bind_decks(nb::module_& module) {
  module.def("run", run, "file"_a, "text"_a.none(), "assignments"_a, "output"_a.none(), "backend"_a,
             "communicator"_a.none(), "restart"_a.none(), "overwrite"_a);
}

}  // namespace kiln::python
