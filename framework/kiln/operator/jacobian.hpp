#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kiln/basis/quadrature.hpp"
#include "kiln/linalg/linear_operator.hpp"
#include "kiln/linalg/sparse_matrix.hpp"
#include "kiln/operator/constraints.hpp"

namespace kiln {

namespace internal {
struct BlockMatrix;
class LinearTerm;
struct Term;
}  // namespace internal

/// How a Jacobian is applied.
enum class Tangent {
  automatic,   ///< By timing each way on a large problem, and otherwise by rule.
  stored,      ///< Differentiate once, and keep the distinct numbers at each point.
  recomputed,  ///< Evaluate the QFunction and the geometry in every apply.
};

struct JacobianOptions {
  /// With constraints the Jacobian acts on the free unknowns: an apply sets y to zero at fixed ones, and the diagonal
  /// and the matrix have rows and columns of the identity there. An apply still reads x at fixed unknowns.
  std::optional<Constraints> constraints;
  Tangent tangent = Tangent::automatic;
};

/// What was compiled for one term, and how it is launched.
struct KernelReport {
  std::string name;
  bool is_stored = false;
  int values_per_point = 0;  ///< Of a stored tangent, or of a u that is kept at the points.
  Size least_bytes = 0;      ///< That one apply must move on this rank.
  // These are zero on a CPU.
  int threads = 0, registers = 0, spilled_bytes = 0, shared_bytes = 0;
  double occupancy = 0;
};

/// The derivative of an Operator at some u, in double or single precision: a shared handle. It follows changes to the
/// operator's contexts, time and known fields by itself. Everything here is collective.
///
/// The first apply in a precision, and the first after a change, may compile, allocate and wait for the device.
class Jacobian : public LinearOperator, public FloatLinearOperator {
 public:
  using FloatLinearOperator::apply;
  void apply(const Vector& x, Vector& y) const override;
  void apply_add(const Vector& x, Vector& y) const override;
  void apply_add(const FloatVector& x, FloatVector& y) const override;

  /// Moves to a new u, which is copied. Jacobians made by `on` move with it.
  void linearize_at(const Vector& u);

  /// Changes whenever the Jacobian may have. For linear terms that is found from their values, so a new source is no
  /// change.
  Size version() const;
  /// Found from the tangent's values at all points.
  bool is_symmetric() const;

  /// At the nodes of a rotating link, each side adds its share unrotated, which serves only to precondition.
  Vector diagonal() const;
  /// The couplings of the components at each node: [column component][row component][node].
  Vector point_block_diagonal() const;
  SparseMatrix matrix() const;

  /// The same equations on the same mesh at another degree, with as many points more than nodes and the same fixed
  /// groups. `quadrature` overrides the rule, for terms that have no point data.
  Jacobian on(const Space& other, const std::optional<Quadrature>& quadrature = {}) const;

  /// On a space of fields: the derivative of one field's equations by one field, which moves with this Jacobian. A
  /// block on the diagonal has its field's constraints, and can be given to Multigrid. The others have none.
  Jacobian block(const std::string& row, const std::string& column) const;

  /// The transpose, which moves with this Jacobian and has its constraints. It stores its tangent.
  Jacobian transposed() const;

  /// The space of x.
  const Space& space() const;
  const std::optional<Constraints>& constraints() const;
  /// The operator's near-null space at this space's nodes, without the constants: [mode][entry].
  std::vector<std::vector<double>> near_null_space() const;
  /// One entry per term, for double precision.
  std::vector<KernelReport> kernels() const;

  /// Internal: apply_add without the constraints.
  void add_all_rows(const FloatVector& x, FloatVector& y) const;
  /// Internal: whether `apply` costs less than zeroing y in a pass of its own and adding to it.
  bool clears_as_it_goes() const;

  /// Internal: changes when a recording of a single-precision apply must be made again, though `version` is the same.
  Size launch_version() const;

  /// Internal, for one rank and a space on a mesh that does not turn: the matrix without its constraints. See
  /// DeviceAssembler.
  internal::BlockMatrix device_matrix() const;

  /// Internal: whether the operator has said what its near-null space is.
  bool states_near_null_space() const;
  /// Internal: near_null_space, on the device.
  std::vector<Vector> near_null_vectors() const;
  /// Internal: like a block on the diagonal, but of these terms.
  Jacobian block_of(const std::string& field, std::vector<internal::Term> terms) const;
  /// Internal.
  std::vector<internal::LinearTerm*> terms() const;

  struct State;
  explicit Jacobian(std::shared_ptr<State> state) : state_(std::move(state)) {}

 private:
  std::shared_ptr<State> state_;
};

}  // namespace kiln
