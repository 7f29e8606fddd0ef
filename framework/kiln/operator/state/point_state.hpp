// What weak forms remember at their quadrature points. Everything here is collective.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "kiln/operator/state/element_rows.hpp"
#include "kiln/operator/state/state_field.hpp"
#include "kiln/operator/terms/term.hpp"

namespace kiln::internal {

/// That of one form. Solves only read it, so one that fails leaves nothing to undo.
class PointState {
 public:
  /// It starts as zeros, at time 0.
  PointState(QFunction form, AtInputs at, Over over);

  /// The form's inputs, with this among them.
  const AtInputs& at() const { return at_; }
  const PointData& values() const { return *at_.state; }
  const std::vector<std::shared_ptr<Domain>>& domains() const { return domains_; }
  double time() const { return time_; }

  /// The form's next_state at u, which stays here until the next call. `history` is that of the operator's rate.
  const PointData& find_next(const Vector& u, const Clock& clock, const std::shared_ptr<Vector>& history);
  void assign(const PointData& values, double time);
  PointData copy() const;

  /// From now on it keeps its part of this field up to date.
  void show_in(const Field& target);
  const std::optional<StateFit>& fit() const { return fit_; }

 private:
  PointData zeros() const;

  QFunction form_;
  AtInputs at_;
  Over over_;
  std::vector<std::shared_ptr<Domain>> domains_;
  double time_ = 0;

  std::optional<PointData> next_;
  Ports ports_;
  std::vector<ElementKernel> kernels_;
  std::optional<StateFit> fit_;
};

/// The states of an operator's forms, which it shares with all sums that it is a part of.
class PointStates {
 public:
  bool empty() const { return all_.empty(); }
  void add(std::shared_ptr<PointState> state);
  void add(const PointStates& others);

  /// The time that has passed since they were committed.
  double step_to(double time) const { return empty() ? 0 : time - all_.front()->state->time(); }
  /// `residual` is the operator's at u. A state that is not finite is a SolveError, and changes nothing.
  void commit(const Vector& u, const Clock& clock, const std::shared_ptr<Vector>& history, Vector residual) const;
  /// That of the last commit, or null. It cannot be had again, since the state that it came from is gone.
  const Vector* committed_residual() const { return empty() ? nullptr : all_.front()->residual.get(); }

  /// All of them as one field, which is zero in other elements.
  Field field() const;

  ElementRows rows() const;
  std::string layout() const;
  void assign(const ElementRows& rows, double time) const;

  /// For steps that may be taken back.
  struct Copy {
    std::vector<PointData> values;
    double time = 0;
  };
  Copy copy() const;
  void restore(const Copy& copy) const;

 private:
  struct Entry {
    std::shared_ptr<PointState> state;
    std::shared_ptr<Vector> residual;
  };

  int components() const;
  int row_width() const;
  void require_no_overlap() const;
  /// Calls visit(place in the state's values(), place in the rows, count) for each of its elements.
  template <class Visit>
  void visit_rows(const PointState& state, const Visit& visit) const;

  std::vector<std::shared_ptr<Entry>> all_;
};

}  // namespace kiln::internal
