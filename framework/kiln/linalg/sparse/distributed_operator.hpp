#pragma once

#include <memory>

#include "kiln/linalg/linear_operator.hpp"
#include "kiln/linalg/sparse/distributed_matrix.hpp"

namespace kiln::internal {

/// The matrix in single precision, to be applied on the device. Values at ghosts come through the runtime's transport,
/// so an apply only queues work if that does. The links are those of its columns.
std::shared_ptr<FloatLinearOperator> as_operator(const Runtime& runtime, const BlockMatrix& matrix,
                                                 const GhostLinks& links);

}  // namespace kiln::internal
