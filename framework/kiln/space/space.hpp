#pragma once

#include <memory>
#include <span>
#include <string>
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

struct NamedSpace;

/// Continuous elements of one degree with some components, or several named fields of such elements: a cheap, shared,
/// unchanging handle.
class Space {
 public:
  static constexpr int max_degree = 20, max_components = 16;

  /// Lagrange elements on a mesh, with Gauss-Lobatto nodes along each edge. Collective.
  Space(const Runtime& runtime, const Mesh& mesh, const SpaceOptions& options = {});
  /// Elements from the caller's arrays, which are copied. There is no mesh, and ranks share nothing.
  Space(const Runtime& runtime, const Basis& basis, const Restriction& restriction);

  /// Fields on one mesh that share a vector: [field][component][node]. Its degree is their highest, and its components
  /// are theirs in turn. It has no nodes of its own. A field with a component for each direction is a vector.
  static Space of_fields(const std::vector<NamedSpace>& fields);
  /// Empty, unless the space was made of fields.
  std::span<const NamedSpace> fields() const;
  bool has_fields() const { return fields_ != nullptr; }
  /// An unknown name is an error that lists the fields.
  const Space& field(const std::string& name) const;
  /// These copy one field's values out of a vector of this space, and into one.
  void extract(const Vector& all, const std::string& name, Vector& part) const;
  Vector extract(const Vector& all, const std::string& name) const;
  void insert(const Vector& part, const std::string& name, Vector& all) const;

  /// The same mesh at another degree. Collective.
  Space with_degree(int degree) const;
  /// The same nodes, or those of the highest degree, which costs nothing. The components are separate numbers.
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
  Size size() const;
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
    return nodes_ == other.nodes_ && components_ == other.components_ && turning_ == other.turning_ &&
           fields_ == other.fields_;
  }

  // Internal.
  /// Where a field starts in this rank's vectors.
  Size start_of(const std::string& name) const;
  /// Where a component does. That after the last is the vector's end.
  Size start_of(int component) const;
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
  void require_no_fields() const;

  std::shared_ptr<internal::Nodes> nodes_;
  int components_;
  Turning turning_ = Turning::none;
  std::shared_ptr<const std::vector<NamedSpace>> fields_;
};

struct NamedSpace {
  std::string name;
  Space space;
};

}  // namespace kiln
