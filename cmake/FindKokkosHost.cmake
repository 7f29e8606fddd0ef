# Defines KokkosHost::KokkosHost. Kokkos_ROOT picks an ordinary Kokkos installation; without it the library is found by
# path, because the package file of Debian's Trilinos build names a folder that does not exist.
if(TARGET KokkosHost::KokkosHost)
  set(KokkosHost_FOUND ON)
  return()
endif()

if(NOT Kokkos_ROOT AND NOT DEFINED ENV{Kokkos_ROOT})
  find_path(KokkosHost_INCLUDE_DIR Kokkos_Core.hpp PATH_SUFFIXES trilinos)
  find_library(KokkosHost_LIBRARY trilinos_kokkoscore)
endif()

add_library(KokkosHost::KokkosHost INTERFACE IMPORTED)
if(KokkosHost_INCLUDE_DIR AND KokkosHost_LIBRARY)
  target_include_directories(KokkosHost::KokkosHost INTERFACE ${KokkosHost_INCLUDE_DIR})
  target_link_libraries(KokkosHost::KokkosHost INTERFACE ${KokkosHost_LIBRARY} ${CMAKE_DL_LIBS})
else()
  find_package(Kokkos REQUIRED)
  # Such a Kokkos aborts where there is no GPU, as on a login node.
  if(Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL|OPENMPTARGET|OPENACC")
    message(FATAL_ERROR "The Kokkos in ${Kokkos_DIR} is built for GPUs (${Kokkos_DEVICES}). Kiln drives the GPU itself, "
                        "and needs a Kokkos for the host alone: set Kokkos_ROOT to one.")
  endif()
  target_link_libraries(KokkosHost::KokkosHost INTERFACE Kokkos::kokkos)
endif()
set(KokkosHost_FOUND ON)
