#pragma once

#include <functional>
#include <list>
#include <memory>
#include <string>
#include <vector>

#include "kiln/linalg/vector_loop.hpp"
#include "kiln/operator/operator.hpp"
#include "kiln/solvers/options.hpp"
#include "kiln/space/carried.hpp"

namespace kiln::solvers {

/// Semi-implicit steps of order 1 to 3, and of any lengths, for M u' + E(u) + I(u) = 0 with a diagonal M. The rate is a
/// backward difference, and E is taken at an extrapolated u. The caller solves what is left of each step,
/// M (shift u + history) + I(u) = 0. There may be several such unknowns. Everything here is collective.
class Multistep {
 public:
  struct Unknown {
    /// The present value. When a step's solve starts, it is the extrapolated one.
    Vector u;
    /// The values one and two steps before that.
    Vector last, before;
    /// The known part of the rate, plus M⁻¹ E.
    Vector history;
    /// The norms of M shift (u - last) and of M shift last, against which a residual can be judged.
    double change = 0, size = 0;
  };

  struct Step {
    double time;  ///< At its end.
    double shift;
    /// last + lead (last - before) is an extrapolation of at most second order, for terms that a third would make
    /// unstable.
    double lead;
  };
  using Solve = std::function<Result(const Step&)>;

  Multistep(const Runtime& runtime, int order);

  /// `explicit_terms` is E. If it reads the other unknowns' vectors, it finds them extrapolated too.
  Unknown& add(const std::string& name, const Vector& u, const Vector& mass, const Operator& explicit_terms);

  /// Forgets all earlier steps, and sets each history to M⁻¹ E(u).
  void begin(double time);
  /// One step. The first at order 3 takes three solves, so that it does not spoil the order.
  Result advance(double time, double length, const Solve& solve);

  /// Zero before the first step.
  double last_length() const { return lengths_->front(); }
  /// That over the length before it. Zero before the second step.
  double last_ratio() const { return lengths_->back() == 0 ? 0 : lengths_->front() / lengths_->back(); }
  int order() const { return order_; }
  /// All that later steps depend on, besides each u.
  Carried carried() const;

 private:
  struct Member : Unknown {
    std::string name;
    Vector mass;
    Operator explicit_terms;
  };

  /// `earlier` has the lengths of the steps before it that it is to use, the latest first.
  Result step(double time, double length, const std::vector<double>& earlier, const Solve& solve);
  Result extrapolated_step(double time, double length, const Solve& solve);
  void add_explicit_terms(double time);

  int order_;
  std::list<Member> members_;
  std::shared_ptr<std::vector<double>> lengths_ = std::make_shared<std::vector<double>>(2);
  VectorLoop<std::array<double, 2>(double, double, double, double, double, double, const Vector&, Vector&, Vector&,
                                   Vector&, Vector&)>
      predict_;
  VectorLoop<void(const Vector&, Vector&)> divide_;
};

}  // namespace kiln::solvers
