# The one definition of what is public, which the install, the tests and the docs follow.
#
# A header is public if it lies at the top of a layer's folder, such as kiln/mesh/box.hpp, or beside those folders, and
# is not wholly in the namespaces kiln::internal and kiln::kernel. Headers in subfolders never are.
#
# A name is public if a public header gives it, outside those two namespaces, and no comment marks it "Internal".
cmake_policy(VERSION 3.22)

# The folders of the source tree that hold a folder kiln/.
set(KILN_INCLUDE_ROOTS framework operators qfunctions)

# Sets `result` to the public headers of the tree at `root`, as programs include them.
function(kiln_public_headers root result)
  set(public "")
  foreach(folder IN LISTS KILN_INCLUDE_ROOTS)
    file(GLOB headers RELATIVE ${root}/${folder} ${root}/${folder}/kiln/*.hpp ${root}/${folder}/kiln/*/*.hpp)
    foreach(header IN LISTS headers)
      file(STRINGS ${root}/${folder}/${header} opened REGEX "^namespace kiln")
      set(open_to_all "${opened}")
      list(FILTER open_to_all EXCLUDE REGEX "^namespace kiln::(internal|kernel)")
      if(open_to_all OR NOT opened)
        list(APPEND public ${header})
      endif()
    endforeach()
  endforeach()
  set(${result} ${public} PARENT_SCOPE)
endfunction()

# Copies the public headers, and all that they include, into the folder `destination`.
function(kiln_install_headers root destination)
  kiln_public_headers(${root} waiting)
  set(installed "")
  while(waiting)
    list(POP_FRONT waiting header)
    if(header IN_LIST installed)
      continue()
    endif()
    list(APPEND installed ${header})
    foreach(include_root IN LISTS KILN_INCLUDE_ROOTS)
      set(path ${root}/${include_root}/${header})
      if(EXISTS ${path})
        cmake_path(GET header PARENT_PATH folder)
        file(INSTALL ${path} DESTINATION ${destination}/${folder})
        file(STRINGS ${path} includes REGEX "^#include \"kiln/")
        list(TRANSFORM includes REPLACE "^#include \"([^\"]+)\".*" "\\1")
        list(APPEND waiting ${includes})
      endif()
    endforeach()
  endwhile()
  # For install_manifest.txt.
  set(CMAKE_INSTALL_MANIFEST_FILES "${CMAKE_INSTALL_MANIFEST_FILES}" PARENT_SCOPE)
endfunction()
