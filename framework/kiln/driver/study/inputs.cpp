#include "kiln/driver/study/inputs.hpp"

#include <set>

#include "kiln/io/files.hpp"
#include "kiln/jit/digest.hpp"
#include "kiln/jit/unit.hpp"
#include "kiln/mesh/readers/formats.hpp"

namespace kiln::internal {
namespace {

namespace fs = std::filesystem;

std::string header_digest(const fs::path& header) {
  const Unit unit({.text = fmt::format("#include \"{}\"", fs::absolute(header).string())});
  return Digest::of(unit.contents()).text();
}

std::string crate_digest(const fs::path& crate) {
  std::set<fs::path> sources;
  const fs::path folder = fs::is_directory(crate) ? crate : fs::absolute(crate).parent_path();
  for (auto entry = fs::recursive_directory_iterator(folder); entry != end(entry); ++entry) {
    const fs::path& path = entry->path();
    if (path.filename() == "target") entry.disable_recursion_pending();
    if (path.extension() == ".rs" || path.filename() == "Cargo.toml") sources.insert(path);
  }
  std::string digests;
  for (const fs::path& source : sources) digests += Digest::of({read_if_present(source).value_or("")}).text();
  return Digest::of({digests}).text();
}

// What a mesh file includes counts too. A file that is no mesh is for the run to refuse.
std::string mesh_digest(const fs::path& mesh) {
  std::vector<fs::path> files;
  try {
    files = files_of_mesh(mesh);
  } catch (const InputError&) {
    files = {mesh};
  }
  std::string digests;
  for (const fs::path& file : files) digests += Digest::of({read_if_present(file).value_or("")}).text();
  return files.size() == 1 ? digests : Digest::of({digests}).text();
}

bool is_blank(const DeckValue& value) {
  try {
    return value.text().empty();
  } catch (const InputError&) {
    return true;  // A key without a value.
  }
}

// An app may read a file under any key, so every value that names one counts.
void add_digests(const DeckValue& value, const std::string& parent, std::map<std::string, std::string>& digests) {
  if (value.is_map() || value.is_list()) {
    for (const DeckValue& part : value.is_map() ? value.entries() : value.items())
      add_digests(part, value.key(), digests);
    return;
  }
  if (!value || is_blank(value) || digests.contains(value.text())) return;
  const fs::path path = value.path();
  std::error_code no_such_name;
  const fs::file_status status = fs::status(path, no_such_name);
  if (value.key() == "crate" && fs::exists(status)) {
    digests[value.text()] = crate_digest(path);
  } else if (parent == "mesh" && fs::is_regular_file(status)) {
    digests[value.text()] = mesh_digest(path);
  } else if (fs::is_regular_file(status)) {
    const bool is_header = parent == "qfunction" || path.extension() == ".hpp" || path.extension() == ".h";
    digests[value.text()] = is_header ? header_digest(path) : Digest::of({read_if_present(path).value_or("")}).text();
  }
}

}  // namespace

void add_input_digests(const DeckValue& deck, std::map<std::string, std::string>& digests) {
  for (const DeckValue& entry : deck.entries()) {
    if (entry.key() != "compare" && entry.key() != "app") add_digests(entry, "", digests);
  }
}

}  // namespace kiln::internal
