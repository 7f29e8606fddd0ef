// The element types of Abaqus and CalculiX, and how they number their nodes and faces.
#pragma once

#include <string>
#include <vector>

#include "kiln/mesh/readers/element_types.hpp"

namespace kiln::internal::abaqus {

struct ElementKind {
  /// Null for springs, masses and the like, which are no part of the body.
  const ElementType* type = nullptr;
  /// Faces S1 and S2 are its two sides, and S3 is its first edge.
  bool is_shell = false;
  bool is_axisymmetric = false;
};

/// Of a name such as "C3D20R", whose physics Kiln ignores. An error does not say where in the file it is.
ElementKind element_kind(const std::string& name);

/// The corners of the face with a label such as "S2", in capitals; an empty list for the element itself, as for "SPOS".
/// Null if the element has no such face.
const std::vector<int>* face_of(const ElementKind& kind, const std::string& label);

}  // namespace kiln::internal::abaqus
