#include "kiln/mesh/readers/abaqus/abaqus.hpp"

#include <algorithm>
#include <set>

#include "kiln/core/text.hpp"
#include "kiln/mesh/readers/abaqus/geometry.hpp"
#include "kiln/mesh/readers/abaqus/sets.hpp"
#include "kiln/mesh/readers/file_text.hpp"
#include "kiln/mesh/readers/sets/groups.hpp"

namespace kiln::internal::abaqus {
namespace {

// Passing over these would give another mesh.
void refuse_generators(const Input& input) {
  static const std::set<std::string> generators{"NGEN",  "NFILL",  "NCOPY",        "NMAP",
                                                "ELGEN", "ELCOPY", "IMPERFECTION", "SYMMETRICMODELGENERATION"};
  for (const Card& card : input.cards()) {
    if (!generators.contains(card.keyword)) continue;
    input.fail(card.line,
               "Kiln does not make or move nodes and elements by *{}. Export the mesh with all of them listed.",
               card.keyword);
  }
}

// A truss has a solid's kind of section. Without one, it only marks a curve, as in Gmsh's files.
bool has_trusses(const std::vector<Instance>& instances, Model& model) {
  const int dimension = model.file.dimension();
  const auto is_lower = [&](Index member) {
    const ElementPlace place = model.elements[member];
    return place != Model::left_out && model.file.shape_of(place).dimension < dimension;
  };
  for (const Instance& instance : instances) {
    const std::string& prefix = model.scopes.at(upper_case(instance.name)).prefix;
    for (const Card* card : instance.cards) {
      const Set* set =
          card->keyword == "SOLIDSECTION" ? model.find_set(element, prefix + card->value("ELSET")) : nullptr;
      if (set != nullptr && std::ranges::any_of(set->members, is_lower)) return true;
    }
  }
  return false;
}

// Materials, loads and steps are plainly the deck's to give. But people take what is listed here for part of the mesh.
void warn_of_what_is_left_out(const Input& input, const std::vector<Instance>& instances, Model& model,
                              const Log& log) {
  std::set<std::string> found;
  for (const std::string keyword :
       {"BEAM GENERAL SECTION", "BEAM SECTION", "CONTACT", "CONTACT PAIR", "COUPLING", "DISTRIBUTING COUPLING",
        "EMBEDDED ELEMENT", "EQUATION", "KINEMATIC COUPLING", "MEMBRANE SECTION", "MODEL CHANGE", "MPC", "RIGID BODY",
        "SHELL GENERAL SECTION", "SHELL SECTION", "SHELL TO SOLID COUPLING", "TIE"}) {
    if (std::ranges::count(input.cards(), plain_word(keyword), &Card::keyword) > 0) found.insert("*" + keyword);
  }
  if (has_trusses(instances, model)) found.insert("the stiffness of elements of a lower dimension");
  if (const Size count = std::ranges::count(model.elements, Model::left_out); count > 0) {
    found.insert(fmt::format("springs, masses or connectors ({})", format_count(count)));
  }
  if (!found.empty()) {
    log.warning("{}: Kiln reads only the mesh and its sets, and leaves out {}.", model.file.name,
                join({found.begin(), found.end()}));
  }
  if (model.file.dimension() == 2 && std::ranges::any_of(model.kinds, &ElementKind::is_axisymmetric)) {
    log.warning("{} has axisymmetric elements, which Kiln reads as plane ones.", model.file.name);
  }
}

// The format has no end mark, so nodes without elements are the only sign of a cut between two elements.
void warn_if_cut_short(const Input& input, const FileMesh& file, const Log& log) {
  if (input.cards().back().keyword != "ELEMENT") return;
  std::vector<bool> is_used(file.nodes.size());
  for (const ElementBlock& block : file.blocks) {
    for (const Index node : block.nodes) is_used[node] = true;
  }
  if (const Size unused = std::count(is_used.begin(), is_used.end(), false); unused > 0) {
    log.warning("{} ends with elements, and {} of its nodes belong to none. Is it cut short?", file.name,
                format_count(unused));
  }
}

}  // namespace

FileMesh read(const std::filesystem::path& path, const Log& log) {
  const Input input(path);
  refuse_generators(input);
  const std::vector<Instance> instances = instances_of(input);
  Model model;
  model.file.name = path.string();
  for (const Instance& instance : instances) read_geometry(input, instance, model);
  if (model.file.blocks.empty()) {
    throw InputError("{} has no *ELEMENT that Kiln can use. Was it saved before meshing, or cut short?", path.string());
  }
  warn_if_cut_short(input, model.file, log);
  require_full_dimension(model.file, "Kiln has no shells or beams.");
  read_sets(input, instances, model, log);
  tell_groups_apart(model.file, log);
  warn_of_what_is_left_out(input, instances, model, log);
  return std::move(model.file);
}

}  // namespace kiln::internal::abaqus
