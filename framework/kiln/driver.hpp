// What a mini-app needs: its deck, mesh, reports and time loop, and a main with Kiln's commands. Link Kiln::driver.
#pragma once

#include "kiln/deck/formulas.hpp"
#include "kiln/driver/app.hpp"
#include "kiln/driver/averages.hpp"
#include "kiln/driver/coefficient.hpp"
#include "kiln/driver/fields.hpp"
#include "kiln/driver/inversion.hpp"
#include "kiln/driver/modes.hpp"
#include "kiln/driver/regions.hpp"
#include "kiln/driver/solve.hpp"
#include "kiln/driver/time_loop.hpp"
#include "kiln/driver/transients.hpp"
#include "kiln/linalg/vector_loop.hpp"
#include "kiln/operator/sampling.hpp"
