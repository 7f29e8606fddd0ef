#include "kiln/mesh/readers/convert.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "kiln/core/threads.hpp"
#include "kiln/mesh/mesh_data.hpp"
#include "kiln/mesh/readers/pieces.hpp"

namespace kiln::internal {
namespace {

// A key for up to eight nodes that does not depend on their order. The last four go into the words' upper halves.
Key key_of_set(std::span<Index> nodes) {
  std::ranges::sort(nodes);
  Key key{-1, -1, -1, -1};
  for (std::size_t n = 0; n < nodes.size(); ++n)
    key[n % 4] = n < 4 ? nodes[n] : key[n % 4] + ((nodes[n] + Size{1}) << 32);
  return key;
}

class Converter {
 public:
  Converter(const FileMesh& file, Simplices simplices, const Log& log) : file_(file), log_(log) {
    whole_.dimension = file.dimension();
    whole_.groups = file.groups;
    whole_.periodicity = file.periodicity;
    for (const ElementBlock& block : file.blocks) {
      if (block.dimension() < whole_.dimension) continue;
      const CellType& cell = block.type->shape->cell_type();
      whole_.geometry_degree = std::max(whole_.geometry_degree, block.type->order);
      whole_.cells.add(simplices == Simplices::split ? CellType::cube(cell.dimension) : cell);
      if (simplices == Simplices::split && !cell.is_product) split_shapes_.insert(cell.plural);
    }
    if (simplices == Simplices::split && file.has(CellKind::pyramid)) {
      throw InputError(
          "{} has pyramids, which cannot be split into hexahedra. Keep its cells whole with `mesh.simplices: native`.",
          file.name);
    }
    if (splits()) whole_.unsplit.resize(cell_kinds);
  }

  WholeMesh convert() && {
    reserve();
    for (const ElementBlock& block : file_.blocks) {
      if (block.dimension() == whole_.dimension) add_elements(block);
      if (block.dimension() < whole_.dimension) add_patches(block);
    }
    place_nodes();
    add_periodic_links();
    if (splits() && whole_.dimension == 3) count_quadrilaterals();
    log_notices();
    return std::move(whole_);
  }

 private:
  bool splits() const { return !split_shapes_.empty(); }

  void reserve() {
    Size count = 0;
    for (const ElementBlock& block : file_.blocks) {
      if (block.dimension() < whole_.dimension) continue;
      count += Size{block.size()} * (splits() ? std::ssize(block.type->shape->corners) : 1);
    }
    require_memory(Communicator(MPI_COMM_SELF), whole_.cells.largest(), whole_.geometry_degree,
                   static_cast<double>(count));
    elements_ = KeyTable(splits() ? 0 : count);
    whole_.labels.reserve(count);
    whole_.corners.reserve(count * whole_.cells.largest().corner_count());
  }

  const std::vector<SubElement>& pieces(const ElementBlock& block) {
    const auto [found, is_new] = pieces_.try_emplace(block.type);
    if (is_new) found->second = pieces_of(*block.type, splits(), whole_.geometry_degree);
    return found->second;
  }

  // The vertex at the centre of some corners of an element. Those that splitting makes are numbered after the file's
  // nodes.
  GlobalIndex vertex_amid(const std::vector<int>& corners, const Index* nodes) {
    if (corners.size() == 1) return nodes[corners[0]];
    std::array<Index, 8> set{};
    std::ranges::transform(corners, set.begin(), [&](int corner) { return nodes[corner]; });
    return std::ssize(file_.nodes) + middles_.insert(key_of_set(std::span(set).first(corners.size()))).first;
  }

  void add_piece(const SubElement& piece, const CellType& cell, GlobalIndex tag, const Index* nodes) {
    whole_.kinds.push_back(cell.kind);
    whole_.labels.push_back(tag);
    for (const std::vector<int>& corners : piece.corners) whole_.corners.push_back(vertex_amid(corners, nodes));
    whole_.corners.resize(whole_.labels.size() * whole_.cells.largest().corners.size());
    origins_.emplace_back(&piece, nodes);
  }

  void place_nodes() {
    const Size width = whole_.row_of_nodes();
    resize_in_parallel(whole_.nodes, std::ssize(origins_) * width);
    parallel_for("mesh nodes", std::ssize(origins_), [&](Size e) {
      const auto [piece, nodes] = origins_[e];
      double* next = &whole_.nodes[e * width];
      for (const std::vector<SubElement::WeightedNode>& terms : piece->nodes) {
        // Summing differences keeps a plane's coordinate exact.
        const std::array<double, 3>& origin = file_.nodes[nodes[terms[0].node]];
        for (int d = 0; d < whole_.dimension; ++d) {
          double offset = 0;
          for (const auto [node, weight] : terms) offset += weight * (file_.nodes[nodes[node]][d] - origin[d]);
          *next++ = origin[d] + offset;
        }
      }
    });
  }

  // Gmsh's version 2 lists an element once for each of its groups, so a repeat only adds it to more groups.
  void add_elements(const ElementBlock& block) {
    const std::vector<SubElement>& own_pieces = pieces(block);
    const std::size_t corners = block.type->shape->corners.size();
    const CellType& cell = splits() ? whole_.cells.largest() : block.type->shape->cell_type();
    std::vector<Index> numbers;
    for (Index e = 0; e < block.size(); ++e) {
      const Index* nodes = block.nodes_of(e).data();
      std::array<Index, 8> set{};
      std::copy_n(nodes, corners, set.begin());
      const auto [number, is_new] = elements_.insert(key_of_set(std::span(set).first(corners)));
      numbers.push_back(number);
      if (!is_new) continue;
      first_pieces_.push_back(whole_.elements());
      for (const SubElement& piece : own_pieces) add_piece(piece, cell, block.tags[e], nodes);
      if (splits()) ++unsplit(block.type->shape->kind);
    }
    block.for_each_member([&](Index e, int group) {
      for (Index p = 0; p < std::ssize(own_pieces); ++p) {
        whole_.groups[group].parts.push_back({first_pieces_[numbers[e]] + p, cell.inside});
      }
    });
  }

  bool has_faces_of(CellKind kind) const {
    return std::ranges::any_of(whole_.cells, [&](const CellType* cell) {
      return std::ranges::count(cell->entities, kind, &CellType::Entity::kind) > 0;
    });
  }

  void add_patches(const ElementBlock& block) {
    if (!splits() && block.dimension() == 2 && !has_faces_of(block.type->shape->kind)) {
      std::set<int> groups;
      block.for_each_member([&](Index, int group) { groups.insert(group); });
      for (const int group : groups) {
        log_.warning("{}: the {} of group '{}' lie on no element, and are left out.", file_.name,
                     block.type->shape->plural, name_of(file_.groups[group]));
      }
      return;
    }
    block.for_each_member([&](Index e, int group) {
      for (const SubElement& piece : pieces(block)) {
        Key key{-1, -1, -1, -1};
        for (std::size_t c = 0; c < piece.corners.size(); ++c)
          key[c] = vertex_amid(piece.corners[c], block.nodes_of(e).data());
        whole_.patches.push_back({key, group});
      }
    });
  }

  void add_periodic_links() {
    if (whole_.periodicity.empty()) return;
    const Size first = std::ssize(file_.nodes);
    for (Index middle = 0; middle < std::ssize(middles_.keys()); ++middle) {
      for (auto [link, corners] : whole_.periodicity.images(middles_.keys()[middle])) {
        std::ranges::sort(corners, std::less<std::uint64_t>());  // Unsigned, so that the padding stays last.
        const Index partner = middles_.find(corners);
        if (link >= 0 && partner != KeyTable::absent) whole_.periodicity.add(link, first + middle, first + partner);
      }
    }
  }

  double& unsplit(CellKind kind) { return whole_.unsplit[static_cast<int>(kind)]; }

  // Splitting has put a vertex amid the four corners of each quadrilateral face, and of each tetrahedron.
  void count_quadrilaterals() {
    double count = 0;
    for (const Key& key : middles_.keys()) {
      const bool has_four_corners = key[3] >= 0 && key[0] <= std::numeric_limits<Index>::max();  // See key_of_set.
      // A face and its periodic partner are one.
      if (has_four_corners) count += whole_.periodicity.images(key).empty() ? 1 : 0.5;
    }
    unsplit(CellKind::quadrilateral) = count - unsplit(CellKind::tetrahedron);
  }

  void log_notices() const {
    if (splits()) {
      log_.notice("{} has {}, so its {} elements were split into {} {}.", file_.name,
                  join({split_shapes_.begin(), split_shapes_.end()}, " and "), format_count(std::ssize(first_pieces_)),
                  format_count(whole_.elements()), whole_.cells.plural());
    }
    if (!whole_.periodicity.empty()) log_.notice("{} is periodic: its linked boundaries were joined.", file_.name);
  }

  const FileMesh& file_;
  const Log& log_;
  WholeMesh whole_;
  std::set<std::string> split_shapes_;
  std::map<const ElementType*, std::vector<SubElement>> pieces_;
  KeyTable elements_, middles_;
  std::vector<std::pair<const SubElement*, const Index*>> origins_;  // [element]: its piece, and the file's nodes.
  std::vector<Index> first_pieces_;                                  // By the numbers of elements_.
};

}  // namespace

WholeMesh convert(const FileMesh& file, Simplices simplices, const Log& log) {
  return Converter(file, simplices, log).convert();
}

}  // namespace kiln::internal
