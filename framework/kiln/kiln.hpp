// The whole library.
#pragma once

#include "kiln/io/results.hpp"
#include "kiln/linalg/vector_loop.hpp"
#include "kiln/mesh/box.hpp"
#include "kiln/mesh/from_arrays.hpp"
#include "kiln/mesh/geometry.hpp"
#include "kiln/mesh/gmsh.hpp"
#include "kiln/mesh/refine.hpp"
#include "kiln/operator/interpolation.hpp"
#include "kiln/operator/operator.hpp"
#include "kiln/operator/quantity.hpp"
#include "kiln/operator/sampling.hpp"
#include "kiln/operators/diffusion.hpp"
#include "kiln/operators/mass.hpp"
#include "kiln/solvers/explicit_stepper.hpp"
#include "kiln/solvers/implicit_stepper.hpp"
#include "kiln/solvers/solver.hpp"
