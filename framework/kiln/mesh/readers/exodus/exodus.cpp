#include "kiln/mesh/readers/exodus/exodus.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "kiln/mesh/readers/exodus/netcdf_file.hpp"
#include "kiln/mesh/readers/exodus/topologies.hpp"
#include "kiln/mesh/readers/node_table.hpp"
#include "kiln/mesh/readers/sets/groups.hpp"
#include "kiln/mesh/readers/sets/node_sets.hpp"

namespace kiln::internal::exodus {
namespace {

// The name of something of the n-th block or set, such as "connect1" for the first.
std::string numbered(std::string_view stem, std::size_t n) { return fmt::format("{}{}", stem, n + 1); }

class Reader {
 public:
  Reader(const std::filesystem::path& path, const Log& log) : in_(path), log_(log) { file_.name = path.string(); }

  FileMesh read() && {
    if (in_.length("num_dim") == 0) throw InputError("{} is a netCDF or HDF5 file, but no Exodus II mesh.", file_.name);
    read_nodes();
    read_blocks();
    require_full_dimension(file_, "Kiln has no shells or beams.");
    read_side_sets();
    read_node_sets();
    tell_groups_apart(file_, log_);
    if (in_.length("num_processors") > std::max<Size>(1, in_.length("num_procs_file"))) {
      log_.warning("{} holds only one partition of a mesh. Join them into one file, as epu does.", file_.name);
    }
    return std::move(file_);
  }

 private:
  struct SideSet {
    std::vector<ElementPlace> elements;
    std::vector<long long> sides;
  };

  // Adds the variable's name to an error of the work.
  auto in_variable(const std::string& variable, const auto& work) const {
    try {
      return work();
    } catch (const InputError& fault) {
      in_.fail(variable, "{}", fault.what());
    }
  }

  // The numbers and names of the blocks ("eb"), side sets ("ss") or node sets ("ns").
  std::vector<Group> list(const std::string& kind, const std::string& dimension) const {
    const Size count = in_.length(dimension);
    if (count == 0) return {};
    const std::vector<long long> numbers = in_.integers(kind + "_prop1", count);
    std::vector<std::string> names(count);
    if (in_.has(kind + "_names")) names = in_.names(kind + "_names", count);
    std::vector<Group> groups;
    for (Size n = 0; n < count; ++n) {
      if (!std::in_range<int>(numbers[n])) in_.fail(kind + "_prop1", "The number {} is too large.", numbers[n]);
      groups.push_back({names[n], static_cast<int>(numbers[n])});
    }
    return groups;
  }

  // Numbers from 1 to `highest`, as places from 0.
  std::vector<Index> places(const std::string& variable, Size count, std::string_view items, Size highest) const {
    const std::vector<long long> numbers = in_.integers(variable, count);
    std::vector<Index> found(count);
    for (Size n = 0; n < count; ++n) {
      if (numbers[n] < 1 || numbers[n] > highest) {
        in_.fail(variable, "Entry {} is {}, but the file has {} {}.", n + 1, numbers[n], highest, items);
      }
      found[n] = static_cast<Index>(numbers[n] - 1);
    }
    return found;
  }

  void read_nodes() {
    const Size dimension = in_.length("num_dim"), count = in_.length("num_nodes");
    if (dimension > 3) throw InputError("{} has {} coordinates for each node.", file_.name, dimension);
    if (count == 0) throw InputError("{} has no nodes.", file_.name);
    if (count > most_file_nodes) throw InputError("{} has more than {} nodes.", file_.name, most_file_nodes);
    // Older files have one table for all coordinates.
    const bool is_one_table = in_.has("coord");
    std::vector<double> values = is_one_table ? in_.reals("coord", dimension * count) : std::vector<double>();
    for (int d = 0; d < dimension; ++d) {
      const std::string variable = is_one_table ? "coord" : fmt::format("coord{}", "xyz"[d]);
      if (!is_one_table) values = in_.reals(variable, count);
      file_.nodes.resize(count);
      in_variable(variable, [&] {
        for (Size n = 0; n < count; ++n) {
          file_.nodes[n][d] = values[(is_one_table ? d * count : 0) + n];
          require_usable_place(n + 1, file_.nodes[n]);
        }
      });
    }
  }

  void read_blocks() {
    const std::vector<Group> groups = list("eb", "num_el_blk");
    for (std::size_t b = 0; b < groups.size(); ++b) {
      const Size count = in_.length(numbered("num_el_in_blk", b)), nodes = in_.length(numbered("num_nod_per_el", b));
      if (count == 0) continue;
      const std::string variable = numbered("connect", b), name = in_.attribute(variable, "elem_type");
      ElementBlock& block = file_.blocks.emplace_back();
      block.type = in_variable(variable, [&] { return &element_type(name, nodes); });
      if (starts_.back() + count > most_file_nodes) in_.fail(variable, "There are too many elements.");
      block.nodes = places(variable, count * nodes, "nodes", std::ssize(file_.nodes));
      block.tags.resize(count);
      std::iota(block.tags.begin(), block.tags.end(), starts_.back() + 1);
      block.groups = {static_cast<int>(file_.groups.size())};
      file_.groups.emplace_back(groups[b]).dimension = block.dimension();
      starts_.push_back(starts_.back() + count);
      is_shell_.push_back(is_shell(name));
    }
    if (starts_.back() == 0) throw InputError("{} has no elements.", file_.name);
    if (const Size promised = in_.length("num_elem"); promised != starts_.back()) {
      throw InputError("{} promises {} elements, but its blocks hold {}.", file_.name, promised, starts_.back());
    }
    if (!in_.has("elem_num_map")) return;
    const std::vector<long long> labels = in_.integers("elem_num_map", starts_.back());
    for (ElementBlock& block : file_.blocks) {
      for (GlobalIndex& tag : block.tags) tag = labels[tag - 1];
    }
  }

  SideSet read_side_set(std::size_t n) const {
    const Size count = in_.length(numbered("num_side_ss", n));
    if (count == 0) return {};
    SideSet set{{}, in_.integers(numbered("side_ss", n), count)};
    for (const Index element : places(numbered("elem_ss", n), count, "elements", starts_.back())) {
      const auto block = static_cast<int>(std::ranges::upper_bound(starts_, element) - starts_.begin() - 1);
      set.elements.push_back({block, static_cast<Index>(element - starts_[block])});
    }
    return set;
  }

  // With three coordinates, the standard numbers a triangle's sides as a shell's: two faces, and edges 3 to 5. Yet some
  // programs store a flat mesh so, with edges 1 to 3.
  void find_triangular_shells(const std::vector<SideSet>& sets) {
    if (in_.length("num_dim") < 3) return;
    const auto is_triangle = [&](int block) { return file_.blocks[block].type->shape == &shapes().triangle; };
    long long highest = 0;
    for (const auto& [elements, sides] : sets) {
      for (std::size_t s = 0; s < sides.size(); ++s) {
        if (is_triangle(elements[s].block) && !is_shell_[elements[s].block]) highest = std::max(highest, sides[s]);
      }
    }
    if (file_.dimension() == 2 && highest >= 1 && highest <= 3) {
      log_.notice("{}: its triangles have three coordinates, but sides 1 to 3 are taken as their edges.", file_.name);
      return;
    }
    for (int b = 0; b < std::ssize(is_shell_); ++b) is_shell_[b] = is_shell_[b] || is_triangle(b);
  }

  void read_side_sets() {
    std::vector<Group> groups = list("ss", "num_side_sets");
    // A block often has the same number, so each needs a name.
    for (Group& group : groups) group.name = group.name.empty() ? fmt::format("sideset_{}", group.number) : group.name;
    std::vector<SideSet> sets(groups.size());
    for (std::size_t n = 0; n < sets.size(); ++n) sets[n] = read_side_set(n);
    find_triangular_shells(sets);
    for (std::size_t n = 0; n < sets.size(); ++n) {
      GroupBuilder builder(file_, groups[n]);
      if (sets[n].sides.empty()) builder.add_empty(file_.dimension() - 1);
      for (std::size_t s = 0; s < sets[n].sides.size(); ++s) {
        const ElementPlace element = sets[n].elements[s];
        const std::vector<std::vector<int>>& sides = sides_of(file_.shape_of(element));
        const long long side = sets[n].sides[s], faces = is_shell_[element.block] ? 2 : 0;
        if (side < 1 || side > faces + std::ssize(sides)) {
          in_.fail(numbered("side_ss", n), "Entry {} is {}, but its element has {} sides.", s + 1, side,
                   faces + std::ssize(sides));
        }
        side <= faces ? builder.add(element) : builder.add(element, sides[side - faces - 1]);
      }
    }
  }

  void read_node_sets() {
    const std::vector<Group> groups = list("ns", "num_node_sets");
    std::vector<NodeSet> sets;
    for (std::size_t n = 0; n < groups.size(); ++n) {
      const Size count = in_.length(numbered("num_nod_ns", n));
      NodeSet& set = sets.emplace_back(NodeSet{groups[n].name, groups[n].number, {}, true});
      if (count > 0) set.nodes = places(numbered("node_ns", n), count, "nodes", std::ssize(file_.nodes));
    }
    add_node_sets(file_, std::move(sets), log_);
  }

  NetcdfFile in_;
  const Log& log_;
  FileMesh file_;
  std::vector<Size> starts_{0};  // [block]: how many elements come before it. Side sets count through all blocks.
  std::vector<bool> is_shell_;   // [block]
};

}  // namespace

FileMesh read(const std::filesystem::path& path, const Log& log) { return Reader(path, log).read(); }

}  // namespace kiln::internal::exodus
