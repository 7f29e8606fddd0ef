#include "kiln/operator/operator.hpp"

#include <algorithm>

#include "kiln/operator/codegen/kernel_source.hpp"
#include "kiln/operator/terms/operator_state.hpp"

namespace kiln {

using internal::Term;

namespace {

std::shared_ptr<Operator::State> state_of(std::vector<Term> terms) {
  return std::make_shared<Operator::State>(Operator::State{std::move(terms)});
}

std::shared_ptr<Operator::State> weak_form(const Space& space, const QFunction& form, Over over,
                                           const std::optional<Field>& known) {
  over.quadrature = internal::quadrature_for(over, space);
  internal::AtInputs at{space, known};
  internal::PointStates states;
  if (form.promises().state_size > 0) {
    const auto state = std::make_shared<internal::PointState>(form, at, over);
    at = state->at();
    states.add(state);
  }
  std::vector<Field> outputs;
  for (const Field& value : at.unknowns()) {
    outputs.insert(outputs.end(), {value, internal::gradient_of(value, form.promises().uses_gradients)});
  }
  auto made = state_of(Term::of_at(form, internal::Adaptor::weak_form, at, outputs, over));
  made->point_states = std::move(states);
  return made;
}

/// The space that the terms have for one side, if any has an active field there.
const Space* common_space(const std::vector<Term>& terms, const Space* (Term::*side)() const) {
  const Space* common = nullptr;
  for (const Term& term : terms) {
    const Space* space = (term.*side)();
    if (space != nullptr && common != nullptr && *space != *common) {
      throw InputError("Operators on different spaces cannot be added: {} and {}.", terms.front().function.name(),
                       term.function.name());
    }
    if (space != nullptr) common = space;
  }
  return common;
}

}  // namespace

void Operator::State::prepare() {
  if (!kernels.empty()) return;
  const Runtime& runtime = terms.front().function.runtime();
  std::vector<internal::KernelPlan> plans;
  std::vector<Source> sources;
  sources.reserve(terms.size());
  for (const Term& term : terms) sources.push_back(likeliest_source(plans.emplace_back(term.plan(ports))));
  runtime.jit().compile(sources);  // Side by side. Each kernel then finds its own in memory.
  kernels = std::vector<internal::ElementKernel>(plans.begin(), plans.end());
}

void Operator::State::run() { sweep(kernels, clock); }

Operator::Operator(const Space& space, const QFunction& form, const Over& over, const std::optional<Field>& known)
    : state_(weak_form(space, form, over, known)) {}

Operator::Operator(const QFunction& function, const std::vector<Field>& inputs, const std::vector<Field>& outputs,
                   const Over& over)
    : state_(state_of(Term::general(function, inputs, outputs, over))) {}

Operator operator+(const Operator& a, const Operator& b) {
  std::vector<Term> terms = a.state_->terms;
  terms.insert(terms.end(), b.state_->terms.begin(), b.state_->terms.end());
  for (Term& term : terms) term.set_history(nullptr);
  common_space(terms, &Term::input_space);
  common_space(terms, &Term::output_space);
  Operator sum(state_of(std::move(terms)));
  sum.state_->near_null_space = (a.state_->near_null_space ? a : b).state_->near_null_space;
  for (const Operator* part : {&a, &b}) {
    for (const Operator::NodalTerm& term : part->state_->nodal_terms) sum.add_nodal_term(term);
    sum.state_->point_states.add(part->state_->point_states);
    if (!part->state_->limit_note.empty()) sum.set_limit_note(part->state_->limit_note);
  }
  return sum;
}

void Operator::add_nodal_term(NodalTerm term) { state_->nodal_terms.push_back(std::move(term)); }

Operator& Operator::operator+=(const Operator& other) {
  Operator sum = *this + other;
  sum.set_time(state_->clock.time);
  if (state_->history) sum.set_rate(state_->clock.shift, *state_->history);
  return *this = sum;
}

void Operator::apply(const Vector& u, Vector& y) const {
  state_->prepare();
  if (!u.shares_with(y)) y.zero();
  state_->ports.zero_passive_targets();
  apply_add(u, y);
}

void Operator::apply_add(const Vector& u, Vector& y) const {
  state_->prepare();
  state_->ports.connect_agreed(u, y);
  state_->run();
  for (const NodalTerm& term : state_->nodal_terms) term.add_to(state_->clock.time, y);
}

void Operator::apply() const {
  for (const Term& term : state_->terms) {
    if (term.input_space() != nullptr || term.output_space() != nullptr) {
      throw InputError("{} has an active field, so its operator needs apply(x, y).", term.function.name());
    }
  }
  state_->prepare();
  state_->ports.zero_passive_targets();
  state_->run();
}

void Operator::set_time(double time) {
  state_->clock.time = time;
  state_->clock.step = state_->point_states.step_to(time);
}

bool Operator::has_point_state() const { return !state_->point_states.empty(); }

void Operator::commit(const Vector& u) {
  if (!has_point_state()) return;
  Vector residual = like(u, "committed residual");
  apply(u, residual);
  state_->point_states.commit(u, state_->clock, state_->history, std::move(residual));
  set_time(state_->clock.time);
}

Field Operator::point_state() const {
  if (!has_point_state()) throw InputError("No form of this operator has a state. Give one KILN_STATE(numbers).");
  return state_->point_states.field();
}

Operator& Operator::set_limit_note(std::string note) {
  state_->limit_note = std::move(note);
  return *this;
}

void Operator::set_rate(double shift, const Vector& history) {
  if (!state_->history) {
    history.runtime().communicator().agree(
        [&] { internal::require_same_size("A history", history.size(), space().size()); });
    state_->history = std::make_shared<Vector>(history.share());
    for (Term& term : state_->terms) term.set_history(state_->history);
    state_->kernels.clear();
    state_->ports = internal::Ports();
  } else if (!history.shares_with(*state_->history)) {
    *state_->history = history.share();
    ++state_->histories;
  }
  state_->clock.shift = shift;
}

Operator& Operator::set_near_null_space(NearNullSpace modes) {
  state_->near_null_space = std::move(modes);
  return *this;
}

bool Operator::is_linear() const { return std::ranges::all_of(state_->terms, &Term::is_linear); }

const Space& Operator::space() const {
  const Space* space = common_space(state_->terms, &Term::input_space);
  if (space == nullptr) throw InputError("{} has no active input.", state_->terms.front().function.name());
  return *space;
}

}  // namespace kiln
