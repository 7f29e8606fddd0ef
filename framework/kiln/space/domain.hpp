#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kiln/core/threads.hpp"
#include "kiln/space/nodes.hpp"
#include "kiln/space/shared_cache.hpp"
#include "kiln/space/space.hpp"

namespace kiln::internal {

/// The elements or faces that a kernel runs over, its items, which are all alike: cells of one type, or their faces of
/// one shape. Those that need the halo come last. Each of the two
/// segments is padded with repeats of its last item, so that it starts and ends on a whole batch.
class Domain {
 public:
  static constexpr Index batch = 32;

  struct Segment {
    Index first = 0, count = 0;
    Index end() const { return first + count; }
  };

  /// A domain for each kind of item that any rank has there, or one that is empty. Spaces on one mesh get the same
  /// domains for the same names. Collective.
  static std::vector<std::shared_ptr<Domain>> blocks_of(const Space& space, const std::string& region,
                                                        const std::string& boundary);

  const Runtime& runtime() const { return runtime_; }
  /// Null for a space that was made from arrays.
  const Mesh* mesh() const { return mesh_ ? &*mesh_ : nullptr; }
  const CellType& cell() const { return *cell_; }
  int dimension() const { return cell_->dimension; }
  CellKind item_kind() const { return item_kind_; }
  bool has_faces() const { return item_kind_ != cell_->kind; }
  /// The space's element on these cells.
  const Element& element(const Space& space) const { return space.shared_nodes()->elements[cell_->kind]; }
  /// Whether the cells' maps are sums over their nodes. Straight cubes and simplices have shorter forms.
  bool has_nodal_geometry() const {
    return mesh_->geometry_degree() > 1 || !(cell_->is_product || cell_->is_simplex());
  }
  bool has_all_elements() const { return parts_.empty() && items() > 0; }
  bool suits(const Space& space) const;
  bool same_items(const Domain& other) const;

  Segment interior() const { return interior_; }
  Segment halo() const { return halo_; }
  Index items() const { return interior_.count + halo_.count; }
  Index padded_items() const { return static_cast<Index>(divide_up(halo_.end(), batch) * batch); }
  GlobalIndex global_items() const { return global_items_; }
  bool is_padding(Index item) const { return item >= (item < halo_.first ? interior_.end() : halo_.end()); }

  ElementPart part(Index item) const;

  /// Which node of its element each node of an item is: [entity][node]. A face's element is turned as
  /// Element::turned_to says.
  std::vector<std::vector<int>> node_orders(const Element& element) const;

  /// The arrays that kernels on this domain share.
  SharedCache& cache() { return cache_; }

  Domain(const Space& space, const std::string& region, const std::string& boundary, const CellType& cell,
         CellKind item_kind);

 private:
  Runtime runtime_;
  std::optional<Mesh> mesh_;
  const CellType* cell_;
  CellKind item_kind_;
  std::vector<ElementPart> parts_;  ///< Empty if the items are all the elements.
  Segment interior_, halo_;
  GlobalIndex global_items_;
  SharedCache cache_;
};

/// The place of an item's first entry, in an interleaved array with `entries` for each item.
inline Size item_start(Size item, Size entries, int interleave) {
  return item / interleave * entries * interleave + item % interleave;
}

/// The array's values on the device, which keep it alive.
template <class T>
std::shared_ptr<const T> on_device(const std::shared_ptr<const Array<T>>& array) {
  return {array, array->read(Side::device).data()};
}

/// Collective.
template <class T>
Array<T> uploaded(const Domain& domain, const std::vector<T>& values, const std::string& label) {
  Array<T> array;
  domain.runtime().communicator().agree([&] { array = Array<T>(domain.runtime().device(), values, label); });
  return array;
}

/// An interleaved array on the device. fill(item, entries) writes the item's entries, `interleave` apart.
template <class T, class Fill>
Array<T> item_array(const Domain& domain, Size entries, int interleave, const std::string& label, const Fill& fill) {
  const Device& device = domain.runtime().device();
  const Size size = domain.padded_items() * entries;
  Array<T> on_host(device.is_gpu() ? Device() : device, size, label);
  T* values = nullptr;
  domain.runtime().communicator().agree([&] { values = on_host.write().data(); });
  parallel_for(label, domain.padded_items(),
               [&](Size item) { fill(static_cast<Index>(item), values + item_start(item, entries, interleave)); });
  if (device.is_gpu())
    domain.runtime().communicator().agree([&] { on_host = Array<T>(device, on_host.read(), label); });
  return on_host;
}

}  // namespace kiln::internal
