// Every law of stress, with the forms that take them.
#pragma once

#include "kiln/qfunctions/hooke.hpp"
#include "kiln/qfunctions/j2.hpp"
#include "kiln/qfunctions/neo_hookean.hpp"
#include "kiln/qfunctions/revolved.hpp"
