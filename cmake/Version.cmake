# A script: writes OUTPUT, a C++ file that names the RELEASE, the commit of the tree at ROOT, and its edits since.
# OUTPUT is left alone if it is already right, so that nothing is linked again.

# Naming .git keeps git from finding the repository of a project that holds a copy of Kiln.
set(git git --no-optional-locks -C ${ROOT} --git-dir=.git)
execute_process(COMMAND ${git} rev-parse --short HEAD OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
set(version ${RELEASE})
if(NOT commit STREQUAL "")
  execute_process(COMMAND ${git} diff-index --patch HEAD -- CMakeLists.txt apps cmake framework operators python qfunctions
                  OUTPUT_VARIABLE edits)
  if(NOT edits STREQUAL "")
    string(SHA1 digest "${edits}")
    string(SUBSTRING ${digest} 0 7 digest)
    string(APPEND commit " + edits ${digest}")
  endif()
  string(APPEND version " (${commit})")
endif()
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT [[
#include "kiln/core/version.hpp"

std::string kiln::version() { return "@version@"; }
]])
