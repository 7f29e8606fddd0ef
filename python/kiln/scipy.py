"""Jacobians for SciPy, whose vectors lie on the host of one rank. Rows and columns are in the order of a Vector."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from scipy.sparse.linalg import LinearOperator

from kiln._core import InputError, Jacobian


def _require_one_rank(jacobian: Jacobian) -> None:
    if jacobian.space.runtime.ranks > 1:
        raise InputError("SciPy works on one rank. Jacobian.matrix gives each rank its own rows.")


def matrix(jacobian: Jacobian) -> Any:
    """The assembled Jacobian as a CSR matrix, with the identity at fixed unknowns."""
    _require_one_rank(jacobian)
    rows, space = jacobian.matrix(), jacobian.space
    ids = rows.row_ids
    if not space.fields:
        ids = (space.node_ids() * space.components + np.arange(space.components)[:, None]).ravel()
    result = csr_matrix((rows.values, np.argsort(ids)[rows.columns], rows.row_starts), (len(rows.row_ids), len(ids)))
    result.sort_indices()
    return result


def operator(jacobian: Jacobian) -> Any:
    """The same matrix as a LinearOperator, which assembles nothing and follows the Jacobian's changes."""
    _require_one_rank(jacobian)
    transposed = jacobian.transposed()
    fixed = jacobian.constraints.fixed() if jacobian.constraints else np.zeros(0, dtype=np.int64)

    def product(by: Jacobian, size: int, x: NDArray[Any]) -> NDArray[np.float64]:
        if np.iscomplexobj(x):
            raise InputError("A Jacobian applies to real vectors. Apply it to each part of a complex one.")
        free, y = np.array(x, dtype=np.float64).ravel(), np.empty(size)
        free[fixed] = 0
        by.apply(free, y)
        y[fixed] = x.ravel()[fixed]
        return y

    rows, columns = transposed.space.size, jacobian.space.size
    return LinearOperator(
        (rows, columns),
        matvec=lambda x: product(jacobian, rows, x),
        rmatvec=lambda x: product(transposed, columns, x),
        dtype=np.float64,
    )
