# kiln_benchmark(NAME libraries...) builds NAME.cpp as bench_NAME.
function(kiln_benchmark name)
  add_executable(bench_${name} ${name}.cpp)
  target_link_libraries(bench_${name} PRIVATE ${ARGN})
  kiln_compile_options(bench_${name})
endfunction()

kiln_benchmark(mesh kiln_mesh)
kiln_benchmark(compilers kiln_operator)
kiln_benchmark(matrix kiln_operator)
kiln_benchmark(physics kiln_operators)
