#include "kiln/solvers/multistep.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace kiln::solvers {
namespace {

constexpr const char* predict_source = R"(
  auto predict(double a0, double a1, double a2, double b0, double b1, double b2, double mass, double& u, double& last,
               double& before, double& weighted_history) {
    const double guess = a0 * u + a1 * last + a2 * before, change = mass * (guess - u), size = mass * u;
    weighted_history = mass * (b0 * u + b1 * last + b2 * before);
    before = last;
    last = u;
    u = guess;
    return Vec{change * change, size * size};
  })";

constexpr const char* divide_source = "void divide(double mass, double& x) { x /= mass; }";

// The factors of the values at some ages, that is at so long before the new time.
struct Weights {
  explicit Weights(const std::vector<double>& ages) {
    for (std::size_t j = 0; j < ages.size(); ++j) {
      extrapolation[j] = 1;
      for (const double other : ages) extrapolation[j] *= other == ages[j] ? 1 : other / (other - ages[j]);
      // The slope of Lagrange's polynomial with one more root, at the new time.
      rate[j] = -extrapolation[j] / ages[j];
      shift += 1 / ages[j];
    }
  }

  std::array<double, 3> extrapolation{}, rate{};
  double shift = 0;
};

}  // namespace

Multistep::Multistep(const Runtime& runtime, int order)
    : order_(order), predict_(runtime, predict_source, "predict"), divide_(runtime, divide_source, "divide") {
  if (order < 1 || order > 3) throw InputError("Multistep has the orders 1 to 3, not {}.", order);
}

Multistep::Unknown& Multistep::add(const std::string& name, const Vector& u, const Vector& mass,
                                   const Operator& explicit_terms) {
  const Space& space = explicit_terms.space();
  members_.push_back({{u.share(), space.vector("last step"), space.vector("step before"), space.vector("history")},
                      name,
                      mass.share(),
                      explicit_terms});
  return members_.back();
}

void Multistep::begin(double time) {
  std::ranges::fill(*lengths_, 0);
  for (Member& member : members_) {
    copy(member.u, member.last);
    member.history.zero();
  }
  add_explicit_terms(time);
}

void Multistep::add_explicit_terms(double time) {
  for (Member& member : members_) {
    const auto region = member.u.runtime().time("explicit terms");
    member.explicit_terms.set_time(time);
    member.explicit_terms.apply_add(member.u, member.history);
    divide_(member.mass, member.history);
  }
}

Result Multistep::step(double time, double length, const std::vector<double>& earlier, const Solve& solve) {
  std::vector<double> ages{length};
  for (const double gap : earlier) ages.push_back(ages.back() + gap);
  const auto [a, b, shift] = Weights(ages);
  for (Member& member : members_) {
    const auto [change, size] =
        predict_(a[0], a[1], a[2], b[0], b[1], b[2], member.mass, member.u, member.last, member.before, member.history);
    member.change = shift * std::sqrt(change);
    member.size = shift * std::sqrt(size);
  }
  add_explicit_terms(time + length);
  return solve({time + length, shift, earlier.empty() ? 0 : length / earlier.front()});
}

// Richardson's extrapolation from two half steps and a whole one. The levels hold all that it needs.
Result Multistep::extrapolated_step(double time, double length, const Solve& solve) {
  Result result = step(time, length / 2, {}, solve);
  result += step(time + length / 2, length / 2, {}, solve);
  for (Member& member : members_) {
    copy(member.u, member.last);
    copy(member.before, member.u);
  }
  // This moves the halves' result on to `before`.
  result += step(time, length, {}, solve);
  for (Member& member : members_) axpby(2, member.before, -1, member.u);
  return result;
}

Result Multistep::advance(double time, double length, const Solve& solve) {
  if (!(length > 0)) throw InputError("A step must be longer than 0, but is {}.", length);
  std::vector<double> earlier(lengths_->begin(), lengths_->begin() + order_ - 1);
  std::erase(earlier, 0.0);
  const Result result =
      order_ == 3 && earlier.empty() ? extrapolated_step(time, length, solve) : step(time, length, earlier, solve);
  *lengths_ = {length, last_length()};
  return result;
}

Carried Multistep::carried() const {
  Carried all{.numbers = {{"lengths", lengths_}}};
  for (const Member& member : members_) {
    all.add("last " + member.name, member.explicit_terms.space(), member.last);
    all.add("earlier " + member.name, member.explicit_terms.space(), member.before);
  }
  return all;
}

}  // namespace kiln::solvers
