#include "kiln/mesh/readers/gmsh/convert.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "kiln/core/threads.hpp"
#include "kiln/mesh/mesh_data.hpp"
#include "kiln/mesh/readers/gmsh/periodic.hpp"
#include "kiln/mesh/readers/gmsh/pieces.hpp"

namespace kiln::internal::gmsh {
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
  Converter(const MshFile& file, const Log& log) : file_(file), log_(log) {
    whole_.dimension = std::ranges::max_element(file.blocks, {}, &ElementBlock::dimension)->dimension();
    for (const ElementBlock& block : file.blocks) {
      has_physical_groups_ |= !block.physical_groups.empty();
      if (block.dimension() < whole_.dimension) continue;
      whole_.geometry_degree = std::max(whole_.geometry_degree, block.type->order);
      if (block.type->shape->needs_splitting()) split_shapes_.insert(block.type->shape->plural);
    }
  }

  WholeMesh convert() && {
    require_full_dimension();
    reserve();
    list_groups();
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

  void require_full_dimension() const {
    constexpr std::string_view advice =
        "If a model has physical groups, Gmsh saves only their elements, so give its volumes or surfaces one too.";
    if (whole_.dimension == 0) throw InputError("{} has only points. {}", file_.name, advice);
    std::array<double, 3> spread{};
    const std::array<double, 3>* first = nullptr;
    for (const ElementBlock& block : file_.blocks) {
      if (block.dimension() < whole_.dimension || whole_.dimension == 3) continue;
      for (const Index node : block.nodes) {
        if (first == nullptr) first = &file_.nodes[node];
        for (int d = 0; d < 3; ++d) spread[d] = std::max(spread[d], std::abs(file_.nodes[node][d] - (*first)[d]));
      }
    }
    constexpr double flatness = 1e-9;  // As a share of the mesh's size.
    for (int d = whole_.dimension; d < 3; ++d) {
      if (spread[d] <= flatness * std::ranges::max(spread)) continue;
      throw InputError("{} has only {}. {}", file_.name,
                       whole_.dimension == 1 ? "lines, and they do not all run along x"
                                             : "surfaces, and they do not lie in one plane of constant z",
                       advice);
    }
  }

  void reserve() {
    Size count = 0;
    for (const ElementBlock& block : file_.blocks) {
      if (block.dimension() < whole_.dimension) continue;
      count += std::ssize(block.tags) * (splits() ? std::ssize(block.type->shape->corners) : 1);
    }
    require_memory(Communicator(MPI_COMM_SELF), whole_.dimension, whole_.geometry_degree, static_cast<double>(count));
    elements_ = KeyTable(splits() ? 0 : count);
    whole_.labels.reserve(count);
    whole_.corners.reserve(count << whole_.dimension);
  }

  // A file without physical groups has a group for each entity.
  std::vector<int> group_numbers(const ElementBlock& block) const {
    if (has_physical_groups_ || block.entity == 0) return block.physical_groups;
    return {block.entity};
  }

  void list_groups() {
    for (const ElementBlock& block : file_.blocks) {
      for (const int number : group_numbers(block)) group_places_[{-block.dimension(), number}] = 0;
    }
    for (auto& [key, place] : group_places_) {
      place = static_cast<int>(whole_.groups.size());
      Group& group = whole_.groups.emplace_back(Group{.number = key.second, .dimension = -key.first});
      const auto name = file_.group_names.find({group.dimension, group.number});
      if (has_physical_groups_ && name != file_.group_names.end()) group.name = name->second;
    }
  }

  std::vector<int> groups_of(const ElementBlock& block) const {
    std::vector<int> groups = group_numbers(block);
    for (int& group : groups) group = group_places_.at({-block.dimension(), group});
    return groups;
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
    const Size width = power(whole_.geometry_degree + 1, whole_.dimension) * whole_.dimension;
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

  // Version 2 lists an element once for each of its groups, so a repeat only adds it to more groups.
  void add_elements(const ElementBlock& block) {
    const std::vector<int> groups = groups_of(block);
    const std::vector<SubElement>& own_pieces = pieces(block);
    const std::size_t corners = block.type->shape->corners.size();
    for (std::size_t e = 0; e < block.tags.size(); ++e) {
      const Index* nodes = &block.nodes[e * block.type->nodes.size()];
      std::array<Index, 8> set{};
      std::copy_n(nodes, corners, set.begin());
      const auto [number, is_new] = elements_.insert(key_of_set(std::span(set).first(corners)));
      if (is_new) {
        first_pieces_.push_back(whole_.elements());
        for (const SubElement& piece : own_pieces) add_piece(piece, block.tags[e], nodes);
      }
      for (const int group : groups) {
        for (Index p = 0; p < std::ssize(own_pieces); ++p) {
          whole_.groups[group].parts.push_back({first_pieces_[number] + p, inside(whole_.dimension)});
        }
      }
    }
  }

  void add_patches(const ElementBlock& block) {
    const std::vector<int> groups = groups_of(block);
    if (groups.empty()) return;
    if (!splits() && block.type->shape->needs_splitting()) {
      log_.warning("{}: the triangles of surface {} lie on no element, and are left out.", file_.name, block.entity);
      return;
    }
    for (std::size_t at = 0; at < block.nodes.size(); at += block.type->nodes.size()) {
      for (const SubElement& piece : pieces(block)) {
        Key key{-1, -1, -1, -1};
        for (std::size_t c = 0; c < piece.corners.size(); ++c) key[c] = vertex_amid(piece.corners[c], &block.nodes[at]);
        for (const int group : groups) whole_.patches.push_back({key, group});
      }
    }
  }

  void add_periodic_links() {
    whole_.periodicity = periodicity_of(file_, whole_.dimension);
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
                  format_count(whole_.elements()), whole_.dimension == 2 ? "quadrilaterals" : "hexahedra");
    }
    if (!whole_.periodicity.empty()) log_.notice("{} is periodic: its linked boundaries were joined.", file_.name);
    if (file_.is_partial) log_.warning("{} holds only one partition of a mesh. Save all into one file.", file_.name);
    if (!has_physical_groups_ && !file_.group_names.empty()) {
      log_.warning(
          "{} names physical groups but has no elements in them, as when version 2 is saved with Mesh.SaveAll. "
          "Its groups are the numbers of its entities instead.",
          file_.name);
    }
  }

  const MshFile& file_;
  const Log& log_;
  WholeMesh whole_;
  bool has_physical_groups_ = false;
  std::set<std::string> split_shapes_;
  std::map<std::pair<int, int>, int> group_places_;  // By minus the dimension, so that regions come first, and number.
  std::map<const ElementType*, std::vector<SubElement>> pieces_;
  KeyTable elements_, middles_;
  std::vector<std::pair<const SubElement*, const Index*>> origins_;  // [element]: its piece, and the file's nodes.
  std::vector<Index> first_pieces_;                                  // By the numbers of elements_.
};

}  // namespace

WholeMesh convert(const MshFile& file, const Log& log) { return Converter(file, log).convert(); }

}  // namespace kiln::internal::gmsh
