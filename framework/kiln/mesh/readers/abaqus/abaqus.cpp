#include "kiln/mesh/readers/abaqus/abaqus.hpp"

#include <algorithm>
#include <set>

#include "kiln/core/text.hpp"
#include "kiln/mesh/readers/abaqus/geometry.hpp"
#include "kiln/mesh/readers/abaqus/sets.hpp"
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

// Materials, loads and steps are plainly the deck's to give. But people take what is listed here for part of the mesh.
void warn_of_what_is_left_out(const Input& input, const Model& model, const Log& log) {
  static const std::map<std::string, std::string> structure{{"BEAMGENERALSECTION", "*BEAM GENERAL SECTION"},
                                                            {"BEAMSECTION", "*BEAM SECTION"},
                                                            {"CONTACT", "*CONTACT"},
                                                            {"CONTACTPAIR", "*CONTACT PAIR"},
                                                            {"COUPLING", "*COUPLING"},
                                                            {"EMBEDDEDELEMENT", "*EMBEDDED ELEMENT"},
                                                            {"EQUATION", "*EQUATION"},
                                                            {"MEMBRANESECTION", "*MEMBRANE SECTION"},
                                                            {"MPC", "*MPC"},
                                                            {"RIGIDBODY", "*RIGID BODY"},
                                                            {"SHELLGENERALSECTION", "*SHELL GENERAL SECTION"},
                                                            {"SHELLSECTION", "*SHELL SECTION"},
                                                            {"TIE", "*TIE"}};
  std::set<std::string> found;
  for (const Card& card : input.cards()) {
    if (structure.contains(card.keyword)) found.insert(structure.at(card.keyword));
  }
  if (const Size count = std::ranges::count(model.elements, Model::left_out); count > 0) {
    found.insert(fmt::format("springs, masses or connectors ({})", format_count(count)));
  }
  if (!found.empty()) {
    log.warning("{}: Kiln reads only the mesh and its sets, and leaves out {}.", model.file.name,
                join({found.begin(), found.end()}));
  }
  if (std::ranges::any_of(model.kinds, &ElementKind::is_axisymmetric)) {
    log.warning("{} has axisymmetric elements, which Kiln reads as plane ones.", model.file.name);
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
  require_full_dimension(model.file, "Kiln has no shells or beams.");
  read_sets(input, instances, model, log);
  tell_groups_apart(model.file, log);
  warn_of_what_is_left_out(input, model, log);
  return std::move(model.file);
}

}  // namespace kiln::internal::abaqus
