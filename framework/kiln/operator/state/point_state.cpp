#include "kiln/operator/state/point_state.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::internal {
namespace {

Size numbers_of_element(const PointData& data, const Domain& domain) {
  return data.components() * point_count(domain.cell(), domain.item_kind(), data.quadrature());
}

}  // namespace

PointState::PointState(QFunction form, AtInputs at, Over over)
    : form_(std::move(form)),
      at_(std::move(at)),
      over_(std::move(over)),
      domains_(Domain::blocks_of(at_.space, over_.region, over_.boundary)) {
  if (!over_.boundary.empty()) throw InputError("{} has a state, which a form on faces cannot have.", form_.name());
  at_.state = zeros();
}

PointData PointState::zeros() const {
  const PointData data(at_.space, form_.promises().state_size, over_);
  for (const auto& domain : domains_) data.storage(*domain).zero();
  return data;
}

const PointData& PointState::find_next(const Vector& u, const Clock& clock, const std::shared_ptr<Vector>& history) {
  if (!next_) next_ = zeros();
  if (kernels_.empty() || history != at_.history) {
    at_.history = history;
    kernels_.clear();
    ports_ = Ports();
    std::vector<KernelPlan> plans;
    for (const Term& term : Term::of_at(form_, Adaptor::next_state, at_, {Field::data(*next_)}, over_)) {
      plans.push_back(term.plan(ports_));
    }
    kernels_ = std::vector<ElementKernel>(plans.begin(), plans.end());
  }
  Vector unused(u.runtime(), 0);
  ports_.connect_agreed(u, unused);
  sweep(kernels_, clock);
  for (const auto& domain : domains_) {
    if (std::isfinite(norm(next_->storage(*domain)))) continue;
    throw SolveError("the next_state of {} is NaN or infinite at t = {:g}.", form_.name(), clock.time);
  }
  return *next_;
}

void PointState::assign(const PointData& values, double time) {
  for (const auto& domain : domains_) kiln::copy(values.storage(*domain), at_.state->storage(*domain));
  time_ = time;
  if (fit_) fit_->update();
}

PointData PointState::copy() const {
  PointData kept = zeros();
  for (const auto& domain : domains_) kiln::copy(values().storage(*domain), kept.storage(*domain));
  return kept;
}

void PointState::show_in(const Field& target) { fit_.emplace(values(), over_.region, target).update(); }

void PointStates::add(std::shared_ptr<PointState> state) { all_.push_back(std::make_shared<Entry>(std::move(state))); }

void PointStates::add(const PointStates& others) {
  for (const auto& entry : others.all_) {
    if (std::ranges::count(all_, entry) == 0) all_.push_back(entry);
  }
}

void PointStates::commit(const Vector& u, const Clock& clock, const std::shared_ptr<Vector>& history,
                         Vector residual) const {
  std::vector<PointData> next;
  next.reserve(all_.size());
  for (const auto& entry : all_) next.push_back(entry->state->find_next(u, clock, history));
  restore({std::move(next), clock.time});
  const auto kept = std::make_shared<Vector>(std::move(residual));
  for (const auto& entry : all_) entry->residual = kept;
}

PointStates::Copy PointStates::copy() const {
  Copy kept{.time = -step_to(0)};
  for (const auto& entry : all_) kept.values.push_back(entry->state->copy());
  return kept;
}

void PointStates::restore(const Copy& copy) const {
  for (std::size_t k = 0; k < all_.size(); ++k) all_[k]->state->assign(copy.values[k], copy.time);
}

int PointStates::components() const {
  int most = 0;
  for (const auto& entry : all_) most = std::max(most, entry->state->values().components());
  return most;
}

void PointStates::require_no_overlap() const {
  const Mesh& mesh = all_.front()->state->at().space.mesh();
  std::vector<int> counts(mesh.elements());
  for (const auto& entry : all_) {
    for (const auto& domain : entry->state->domains()) {
      for (Index item = 0; item < domain->padded_items(); ++item) {
        if (!domain->is_padding(item)) ++counts[domain->part(item).element];
      }
    }
  }
  if (mesh.communicator().any(std::ranges::any_of(counts, [](int count) { return count > 1; }))) {
    throw InputError("Reports and checkpoints take one state at a point, so join the forms that share elements.");
  }
}

Field PointStates::field() const {
  const std::optional<StateFit>& first = all_.front()->state->fit();
  const auto shares_it = [&](const auto& entry) {
    const std::optional<StateFit>& fit = entry->state->fit();
    return fit && fit->target().vector == first->target().vector;
  };
  if (std::ranges::all_of(all_, shares_it)) return first->target();
  require_no_overlap();
  Field target = discontinuous_field(all_.front()->state->at().space, components());
  for (const auto& entry : all_) entry->state->show_in(target);
  return target;
}

int PointStates::row_width() const {
  Size most = 0;
  for (const auto& entry : all_) {
    for (const auto& domain : entry->state->domains()) {
      most = std::max(most, numbers_of_element(entry->state->values(), *domain));
    }
  }
  return static_cast<int>(most);
}

std::string PointStates::layout() const {
  if (empty()) return {};
  const Quadrature& rule = all_.front()->state->values().quadrature();
  return fmt::format("{} numbers at each of {} points, exact to degree {}", components(), row_width() / components(),
                     rule.degree());
}

template <class Visit>
void PointStates::visit_rows(const PointState& state, const Visit& visit) const {
  const Size width = row_width();
  Size place = 0;
  for (const auto& domain : state.domains()) {
    const Size count = numbers_of_element(state.values(), *domain);
    for (Index item = 0; item < domain->padded_items(); ++item) {
      if (domain->is_padding(item)) continue;
      visit(place, domain->part(item).element * width, count);
      place += count;
    }
  }
}

ElementRows PointStates::rows() const {
  if (empty()) return {};
  require_no_overlap();
  ElementRows rows{layout(), row_width()};
  rows.values.resize(Size{rows.width} * all_.front()->state->at().space.mesh().elements());
  for (const auto& entry : all_) {
    const std::vector<double> values = entry->state->values().values();
    visit_rows(*entry->state,
               [&](Size from, Size to, Size count) { std::copy_n(&values[from], count, &rows.values[to]); });
  }
  return rows;
}

void PointStates::assign(const ElementRows& rows, double time) const {
  for (const auto& entry : all_) {
    std::vector<double> values;
    visit_rows(*entry->state, [&](Size, Size from, Size count) {
      std::copy_n(&rows.values[from], count, std::back_inserter(values));
    });
    PointData data = entry->state->copy();
    data.assign(values);
    entry->state->assign(data, time);
  }
}

}  // namespace kiln::internal
