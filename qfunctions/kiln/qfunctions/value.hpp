// qfunctions::Value, which the framework defines.
#pragma once

#include "kiln/pointwise/value.hpp"
