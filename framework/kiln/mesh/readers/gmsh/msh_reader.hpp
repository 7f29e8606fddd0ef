#pragma once

#include <unordered_map>

#include "kiln/mesh/readers/gmsh/parser.hpp"
#include "kiln/mesh/readers/gmsh/scanner.hpp"

namespace kiln::internal::gmsh {

/// A file being read, with the records that both versions write alike.
class MshReader {
 public:
  explicit MshReader(const std::filesystem::path& path) : in(path) { file.name = path.string(); }

  /// Opens a section whose numbers are binary if the file is.
  void begin_data() {
    if (is_binary) in.begin_binary();
  }

  /// Version 2 has 32-bit counts and tags.
  Size count(std::string_view items) { return in.count(items, version == 2); }
  Size tag(std::string_view what) { return version == 2 ? in.integer(what) : in.tag(what); }
  int dimension();
  const ElementType& type();
  /// Of a group or an entity, without the sign that gives an orientation.
  int unsigned_number();
  void skip_reals(Size count);

  /// Reads the coordinates of the node with this tag, and returns its place in the file's nodes.
  Index read_node(Size tag);
  /// Reads the nodes of the element with this tag.
  void read_element(Size tag, ElementBlock& block);
  void read_periodic_links();

  Scanner in;
  MshFile file;
  int version = 0;
  bool is_binary = false;

 private:
  /// -1 if there is none.
  Index find_node(Size tag) const;
  std::vector<double> read_transformation();

  // Places of nodes by tag. Tags too large for the file's size go into the map.
  std::vector<Index> dense_;
  std::unordered_map<Size, Index> sparse_;
};

/// Each reads a section's body and returns true, or returns false for a section that it does not know.
bool read_section_v2(std::string_view name, MshReader& reader);

class SectionsV4 {
 public:
  bool read(std::string_view name, MshReader& reader);

 private:
  struct Entity {
    int number = 0;
    std::vector<int> physical_groups;
    bool lies_between_partitions = false;
  };

  void read_entities(MshReader& reader, bool are_partitioned);
  void read_elements(MshReader& reader) const;

  std::map<std::pair<int, int>, Entity> entities_;  ///< By dimension and tag.
};

}  // namespace kiln::internal::gmsh
