// netCDF brings a network client and an XML parser with it, so it is loaded only for a file that needs it.
#pragma once

#include <netcdf.h>

// clang-format off
#define KILN_NETCDF_FUNCTIONS(X)                                                                      \
  X(nc_open) X(nc_close) X(nc_strerror) X(nc_inq_dimid) X(nc_inq_dimlen) X(nc_inq_varid)              \
  X(nc_inq_varndims) X(nc_inq_vardimid) X(nc_inq_attlen) X(nc_get_att_text) X(nc_get_var_text)        \
  X(nc_get_var_double) X(nc_get_var_longlong)
// clang-format on

namespace kiln::internal::exodus {

struct NetcdfLibrary {
#define KILN_DECLARE(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
  KILN_NETCDF_FUNCTIONS(KILN_DECLARE)
#undef KILN_DECLARE
};

/// An error if it cannot be loaded.
const NetcdfLibrary& netcdf();

}  // namespace kiln::internal::exodus
