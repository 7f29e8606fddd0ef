# A script: writes OUTPUT, a C++ file that holds each of FILES, a list of paths below ROOT, under its "kiln/..." name.
set(code "#include \"kiln/jit/embedded.hpp\"\n\nconst kiln::internal::EmbeddedFile kiln::internal::embedded_files[] = {\n")
foreach(file IN LISTS FILES)
  file(READ ${ROOT}/${file} text)
  string(REGEX REPLACE "^[a-z]+/kiln/" "" name ${file})
  string(APPEND code "{\"kiln/${name}\", R\"kiln_embedded(${text})kiln_embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "${code}{nullptr, nullptr}};\n")
