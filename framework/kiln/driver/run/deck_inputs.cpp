#include "kiln/driver/run/deck_inputs.hpp"

#include <algorithm>

#include "kiln/core/text.hpp"
#include "kiln/deck/parser.hpp"
#include "kiln/io/files.hpp"
#include "kiln/io/inputs/transfer.hpp"
#include "kiln/mesh/mesh_data.hpp"
#include "kiln/operator/sampling/element_field.hpp"

namespace kiln::internal {
namespace {

// The file's own degree keeps its field exact, but must not make it many times the size of the job's unknown.
int input_degree(const Job& job, const StoredField& stored) {
  const int most = job.mesh.has_only_cubes() ? Space::max_degree : Element::max_dense_degree;
  return std::clamp(stored.degree(), job.degree, std::min(job.degree + 2, most));
}

// The values of all of an input's components, or all their derivatives, which one search finds together.
class LazyFields {
 public:
  LazyFields(const Job& job, DeckValue entry, StoredField stored, bool of_gradients)
      : runtime_(job.runtime),
        mesh_(job.mesh),
        entry_(std::move(entry)),
        stored_(std::move(stored)),
        degree_(input_degree(job, stored_)),
        of_gradients_(of_gradients) {}

  std::shared_ptr<const ElementField> get(int number) {
    if (fields_.empty()) read();
    return fields_[number];
  }

 private:
  void read() {
    const auto region = runtime_.time("inputs");
    const TransferredField found = entry_.blame([&] { return transfer(stored_, mesh_, degree_, of_gradients_); });
    const std::string file = stored_.file().string();
    if (found.extrapolated > 0) {
      runtime_.log().notice("{}: {} elements reach just outside the mesh of '{}', where its {} are extrapolated.",
                            entry_.where(), format_count(found.extrapolated), file,
                            of_gradients_ ? "gradients" : "values");
    }
    const auto text = [&](const Point3& corner) { return format_point(std::span(corner).first(mesh_.dimension())); };
    const std::string outside = fmt::format("lies outside the mesh of '{}', whose bounding box is {} to {}.", file,
                                            text(found.file_bounds.lower), text(found.file_bounds.upper));
    for (const HostRows<double>& values : found.values) {
      fields_.push_back(
          std::make_shared<ElementField>(mesh_, degree_, values, entry_.where() + ": the point", outside));
    }
  }

  Runtime runtime_;
  Mesh mesh_;
  DeckValue entry_;
  StoredField stored_;
  int degree_;
  bool of_gradients_;
  std::vector<std::shared_ptr<const ElementField>> fields_;
};

StoredField stored_field(const Job& job, const DeckValue& entry) {
  const Communicator& ranks = job.runtime.communicator();
  const std::filesystem::path file = entry.only({"file", "field"})["file"].path();
  const std::string name = entry["field"].otherwise(entry.key()).text();
  StoredField stored = entry.blame([&] { return StoredField(ranks, file, name); });
  if (stored.dimension() != job.dimension()) {
    entry.fail("'{}' is in {}D, but this mesh is in {}D.", file.string(), stored.dimension(), job.dimension());
  }
  constexpr double worth_telling = 1e-8;
  if (const double error = EvenShapes::round_off(stored.degree(), stored.dimension()); error > worth_telling) {
    job.log().warning("{}: '{}' holds degree {} at evenly spaced points, so round-off may reach {:.0e} of its values.",
                      entry.where(), file.string(), stored.degree(), error);
  }
  ranks.agree([&] {
    if (!is_same_file(std::filesystem::absolute(file).parent_path(), job.output)) return;
    job.log().warning("{}: '{}' is in this run's own output folder, so a second run or a restart may find it replaced.",
                      entry.where(), file.string());
  });
  return stored;
}

}  // namespace

Scope with_inputs(Scope scope, const Job& job, const DeckValue& inputs) {
  const Scope others = scope;
  const auto has = [](const Scope& names, const std::string& name) {
    return names.constants.contains(name) || std::ranges::count(names.variables, name, &Variable::name) > 0;
  };
  for (const DeckValue& entry : inputs.entries()) {
    require_name(entry, "an input's");
    const StoredField stored = stored_field(job, entry);
    const auto add = [&](const std::string& name, const std::shared_ptr<LazyFields>& fields, int number, bool jumps) {
      if (has(scope, name)) entry.fail("'{}' already has a meaning in expressions. Give the input another name.", name);
      const Input input{[fields, number] { return fields->get(number); }, jumps};
      scope.variables.push_back({.name = name, .input = std::make_shared<Input>(input)});
    };
    const auto values = std::make_shared<LazyFields>(job, entry, stored, false);
    const auto gradients = std::make_shared<LazyFields>(job, entry, stored, true);
    for (int c = 0; c < stored.components(); ++c) {
      const std::string name = stored.components() == 1 ? entry.key() : entry.key() + std::to_string(c);
      add(name, values, c, stored.jumps());
      for (int d = 0; d < job.dimension(); ++d) {
        const std::string derivative = name + "_" + "xyz"[d];
        if (!has(others, derivative)) add(derivative, gradients, c * job.dimension() + d, true);
      }
    }
  }
  return scope;
}

}  // namespace kiln::internal
