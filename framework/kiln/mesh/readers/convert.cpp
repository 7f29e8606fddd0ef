#include "kiln/mesh/readers/convert.hpp"

#include <algorithm>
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
    std::set<std::string> all_shapes;
    const CellType* cell = nullptr;
    for (const ElementBlock& block : file.blocks) {
      if (block.dimension() < whole_.dimension) continue;
      all_shapes.insert(block.type->shape->plural);
      cell = block.type->shape->cell_type();
      whole_.geometry_degree = std::max(whole_.geometry_degree, block.type->order);
      if (block.type->shape->needs_splitting()) split_shapes_.insert(block.type->shape->plural);
    }
    if (!splits()) return;
    const bool can_be_native = all_shapes.size() == 1 && cell != nullptr;
    whole_.is_split = can_be_native && simplices == Simplices::split;
    if (simplices == Simplices::split) return;
    if (!can_be_native) {
      throw InputError(
          "{} has {}, but a native mesh must have only triangles or only tetrahedra. With `mesh.simplices: split` it "
          "can be used.",
          file.name, join({all_shapes.begin(), all_shapes.end()}, " and "));
    }
    whole_.has_simplices = true;
    split_shapes_.clear();
  }

  WholeMesh convert() && {
    reserve();
    for (const ElementBlock& block : file_.blocks) {
      if (block.dimension() == whole_.dimension) add_elements(block);
      if (block.dimension() < whole_.dimension) add_patches(block);
    }
    place_nodes();
    add_periodic_links();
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
    require_memory(Communicator(MPI_COMM_SELF), whole_.cell(), whole_.geometry_degree, static_cast<double>(count));
    elements_ = KeyTable(splits() ? 0 : count);
    whole_.labels.reserve(count);
    whole_.corners.reserve(count * whole_.cell().corner_count());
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

  void add_piece(const SubElement& piece, GlobalIndex tag, const Index* nodes) {
    whole_.labels.push_back(tag);
    for (const std::vector<int>& corners : piece.corners) whole_.corners.push_back(vertex_amid(corners, nodes));
    origins_.emplace_back(&piece, nodes);
  }

  void place_nodes() {
    const Size width = whole_.cell().node_count(whole_.geometry_degree) * whole_.dimension;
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
    std::vector<Index> numbers;
    for (Index e = 0; e < block.size(); ++e) {
      const Index* nodes = block.nodes_of(e).data();
      std::array<Index, 8> set{};
      std::copy_n(nodes, corners, set.begin());
      const auto [number, is_new] = elements_.insert(key_of_set(std::span(set).first(corners)));
      numbers.push_back(number);
      if (!is_new) continue;
      first_pieces_.push_back(whole_.elements());
      for (const SubElement& piece : own_pieces) add_piece(piece, block.tags[e], nodes);
    }
    block.for_each_member([&](Index e, int group) {
      for (Index p = 0; p < std::ssize(own_pieces); ++p) {
        whole_.groups[group].parts.push_back({first_pieces_[numbers[e]] + p, whole_.cell().inside});
      }
    });
  }

  void add_patches(const ElementBlock& block) {
    if (!splits() && block.dimension() == 2 && block.type->shape->needs_splitting() != whole_.has_simplices) {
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

  void log_notices() const {
    if (splits()) {
      log_.notice("{} has {}, so its {} elements were split into {} {}.", file_.name,
                  join({split_shapes_.begin(), split_shapes_.end()}, " and "), format_count(std::ssize(first_pieces_)),
                  format_count(whole_.elements()), whole_.cell().plural);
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
