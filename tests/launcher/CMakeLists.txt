pagefit_test_program(launched launched.c)
pagefit_test_program(launched_static launched.c)
target_link_options(launched_static PRIVATE -static)

# Only the host runs it, and the C library of the POWER guest has no static-pie.
if(NOT CMAKE_CROSSCOMPILING)
  pagefit_test_program(launched_static_pie launched.c)
  target_compile_options(launched_static_pie PRIVATE -fPIE)
  set_target_properties(launched_static_pie PROPERTIES LINK_OPTIONS -static-pie)
endif()

# With no libc, so that it needs no 32-bit packages.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_executable(launched_32 launched_32.c)
  target_compile_options(launched_32 PRIVATE -m32 -fno-pie)
  target_link_options(launched_32 PRIVATE -m32 -nostdlib -static)
endif()

add_library(malloc_profiler MODULE malloc_profiler.c)
target_link_libraries(malloc_profiler PRIVATE ${CMAKE_DL_LIBS})

foreach(subject usage settings passthrough preload barriers)
  pagefit_script_test(launcher_${subject} ${subject}_test.sh)
endforeach()
