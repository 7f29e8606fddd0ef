#pragma once

#include "kiln/linalg/sparse/block_matrix.hpp"

namespace kiln::internal {

/// `product` for one core, which can afford a place for every column where a GPU's many workers need hash tables. Its
/// columns and sums are in the same order as theirs.
BlockMatrix host_product(const Runtime& runtime, const BlockMatrix& a, const BlockMatrix& b);

}  // namespace kiln::internal
