#include "kiln/driver/averages.hpp"

#include <algorithm>

#include "kiln/deck/formulas.hpp"
#include "kiln/mesh/topology/key_table.hpp"
#include "kiln/space/field_names.hpp"

namespace kiln {
namespace {

const std::string prefix = "mean_";

// Short enough for a double.
double hash_of(const std::string& text) {
  std::uint64_t hash = 1;
  for (const unsigned char letter : text) hash = internal::mix(hash, letter);
  return static_cast<double>(hash >> 12);
}

std::vector<Variable> means_of_fields(const Scope& scope) {
  std::vector<Variable> means;
  for (const Variable& variable : scope.variables) {
    if (variable.kind != Variable::Kind::value && variable.kind != Variable::Kind::gradient) continue;
    const std::string before_field = variable.kind == Variable::Kind::value ? "at." : "at.grad_";
    means.push_back({prefix + variable.name, before_field + prefix + variable.code.substr(before_field.size()),
                     Variable::Kind::derived});
  }
  return means;
}

}  // namespace

Averages::Averages(const Job& job, const Scope& scope, const Space& space, const Vector& state)
    : log_(job.log()), scope_(scope) {
  const DeckValue block = job.deck["average"].only({"from", "of"});
  if (!block) return;
  if (!job.deck["time"]) block.fail("only a run with `time` has averages.");
  from_ = job.scope.number(block["from"].otherwise("0"));
  if (const double end = job.scope.positive(job.deck["time"]["end"]); from_ < 0 || from_ >= end) {
    block["from"].fail("expected a time from 0 to before the end, {}.", end);
  }

  const auto values = std::make_shared<const Vector>(state.share());
  for (const NamedSpace& field : space.fields()) {
    add(field.name, "", field.space, [=](double /*time*/) { return space.extract(*values, field.name); });
  }
  scope_ = scope.with(means_of_fields(scope));
  for (const DeckValue& entry : block["of"].entries()) {
    const std::string name = prefix + entry.key();
    entry.blame([&] { internal::check_field_names({entry.key()}); });
    if (std::ranges::count(scope_.variables, name, &Variable::name) + std::ranges::count(means_, name, &Mean::name) >
        0) {
      entry.fail("'{}' already has a meaning. Give this average another name.", name);
    }
    const Quantity quantity(space, internal::value_qfunction(job.runtime, {scope.expression(entry)}));
    add(entry.key(), entry.text(), space.with_components(1),
        [=](double time) { return quantity.at_nodes(*values, 1, time); });
    scope_ = scope_.with({{name, "at." + name, Variable::Kind::derived}});
  }
}

void Averages::add(const std::string& name, const std::string& meaning, const Space& space,
                   std::function<Vector(double)> sample) {
  means_.push_back({prefix + name, space, std::move(sample), hash_of(fmt::format("{} from {}", meaning, from_))});
}

std::optional<Field> Averages::known() const {
  if (means_.empty()) return {};
  std::vector<std::pair<std::string, Field>> fields;
  fields.reserve(means_.size());
  for (const Mean& mean : means_) fields.emplace_back(mean.name, Field::value(mean.space, mean.values));
  return Field::several(fields);
}

void Averages::start(double time) {
  for (Mean& mean : means_) {
    if (mean.record->back() == mean.identity) continue;
    *mean.record = {0, mean.identity};
    mean.values.zero();
    if (time > from_) {
      log_.warning(
          "The checkpoint does not have {} as the deck now defines it, so that mean is from t = {:g}, not {:g}.",
          mean.name, time, from_);
    }
  }
}

void Averages::include(double time, double weight) {
  for (Mean& mean : means_) {
    const double share = weight / (mean.record->front() += weight);
    axpby(share, mean.sample(time), 1 - share, mean.values);
  }
}

// The means may begin within a step, over which the state is taken to change evenly.
void Averages::before_step(double from, double to) {
  const double span = to - std::max(from, from_);
  if (span > 0) include(from, span * span / (2 * (to - from)));
}

void Averages::after_step(double from, double to) {
  const double span = to - std::max(from, from_);
  if (span > 0) include(to, span - span * span / (2 * (to - from)));
}

void Averages::add_to(std::vector<ResultField>& fields) const {
  for (const Mean& mean : means_) {
    fields.push_back({mean.name, mean.values.share(),
                      internal::is_vector_field(mean.space) ? ResultField::Shape::vector : ResultField::Shape::plain});
  }
}

Carried Averages::carried() const {
  Carried all;
  for (const Mean& mean : means_) {
    all.add(mean.name, mean.space, mean.values);
    all.numbers[mean.name] = mean.record;
  }
  return all;
}

}  // namespace kiln
