#pragma once

#include <memory>
#include <span>
#include <vector>

#include "kiln/basis/basis.hpp"
#include "kiln/linalg/vector.hpp"
#include "kiln/mesh/mesh.hpp"

namespace kiln {

namespace internal {
struct Nodes;
struct Numbering;
}  // namespace internal

struct SpaceOptions {
  int degree = 1;
  int components = 1;
};

/// Where the elements of a caller's own mesh find their values: component c of an element's node n is entry
/// offsets[element][n] + c * component_stride of a vector of `size` entries. Nodes are numbered with x fastest.
struct Restriction {
  int dimension = 3;
  std::span<const Index> offsets;
  Size size = 0;
  int components = 1;
  Size component_stride = 0;
};

/// Continuous elements of one degree with some components: a cheap, shared, unchanging handle.
class Space {
 public:
  static constexpr int max_degree = 20, max_components = 16;

  /// Lagrange elements on a mesh, with Gauss-Lobatto nodes along each edge. Collective.
  Space(const Runtime& runtime, const Mesh& mesh, const SpaceOptions& options = {});
  /// Elements from the caller's arrays, which are copied. There is no mesh, and ranks share nothing.
  Space(const Runtime& runtime, const Basis& basis, const Restriction& restriction);

  /// The same mesh at another degree. Collective.
  Space with_degree(int degree) const;
  /// The same nodes, which costs nothing. The components are separate numbers.
  Space with_components(int components) const;
  /// States that the components are those of a vector, one for each direction, which a periodic link rotates. On a mesh
  /// without such a link this is the same space.
  Space as_vector() const;

  const Runtime& runtime() const;
  const Mesh& mesh() const;
  int dimension() const;
  int degree() const;
  int components() const { return components_; }

  /// The nodes that this rank owns.
  Index nodes() const;
  /// The length of this rank's vectors: [component][node].
  Size size() const { return Size{nodes()} * components_; }
  /// The number of unknowns on all ranks.
  GlobalIndex global_size() const;

  /// A vector of zeros.
  template <class T = double>
  BasicVector<T> vector(std::string label = "vector") const {
    BasicVector<T> result(runtime(), size(), std::move(label));
    result.zero();
    return result;
  }

  /// Where this rank's nodes lie: [dimension][node].
  std::vector<double> coordinates() const;
  /// The numbers of this rank's nodes in the whole mesh. They do not depend on the partition.
  std::span<const GlobalIndex> node_ids() const;

  bool operator==(const Space& other) const {
    return nodes_ == other.nodes_ && components_ == other.components_ && turning_ == other.turning_;
  }

  // Internal.
  enum class Turning { none, vector, tensor };
  Turning turning() const { return turning_; }
  /// Whether a link rotates the components.
  bool turns() const { return turning_ != Turning::none; }
  /// For averaging and showing a tensor with dimension, dimension² or 9 components. An axis does not restrict it.
  Space as_tensor() const;
  /// For reaching one component of a vector through a pointer to its start.
  Space one_component() const;
  const internal::Numbering& numbering() const;
  /// The same elements, with their nodes joined in another way.
  Space with_numbering(internal::Numbering numbering) const;
  const std::shared_ptr<internal::Nodes>& shared_nodes() const { return nodes_; }
  /// The vector's values with those of the ghosts after them, as elements see them: [component][owned and ghost
  /// node]. Collective.
  std::vector<double> with_ghosts(const Vector& values) const;

 private:
  Space with_turning(Turning turning) const;

  std::shared_ptr<internal::Nodes> nodes_;
  int components_;
  Turning turning_ = Turning::none;
};

}  // namespace kiln
