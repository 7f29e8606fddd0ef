#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "kiln/deck/expression.hpp"
#include "kiln/driver/run_deck.hpp"
#include "kiln/driver/settings.hpp"
#include "kiln/operator/over.hpp"
#include "kiln/space/space.hpp"

namespace kiln::apps {

/// One run of a deck: what every app starts from, and the summary that it fills. Everything here is collective.
class Job {
 public:
  Job(const Deck& its_deck, const RunOptions& its_options);

  const Deck deck;
  const RunOptions options;
  const std::filesystem::path output;
  const Runtime runtime;

 private:
  std::optional<Timers::Region> setup_;

 public:
  const int degree;
  const Mesh mesh;
  /// x, y, z, t and the parameters.
  const Scope scope;
  const OutputSettings writing;
  /// An app may replace it before it makes any operator.
  Quadrature quadrature;
  Summary summary;

  const Log& log() const { return runtime.log(); }
  int dimension() const { return mesh.dimension(); }

  /// The space of the app's unknown.
  Space make_space(int components = 1);

  /// With the job's quadrature.
  Over in(const std::string& region) const { return {region, "", quadrature}; }
  /// The boundary that an entry of the deck's `boundaries` names, which must be a group of faces.
  Over on(const DeckValue& boundary, const std::string& region = "all") const;

  /// Ends the set-up, and makes the output folder. An app calls it once it has read all of its deck.
  void begin();
  bool has_begun() const { return !setup_; }

  /// Returns what the work returns, and counts its time as the solve's, with that of the device.
  template <class Work>
  auto solving(const Work& work) const {
    const auto region = runtime.time("solve");
    auto result = work();
    runtime.device().synchronize();
    return result;
  }
};

}  // namespace kiln::apps
