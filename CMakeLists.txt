cmake_minimum_required(VERSION 3.16)
project(pagefit VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Large pages and thread binding for unmodified OpenMP programs")

# As a part of another project, pagefit gives it targets and leaves its settings alone.
string(COMPARE EQUAL "${PROJECT_SOURCE_DIR}" "${CMAKE_SOURCE_DIR}" stands_alone)

option(PAGEFIT_WERROR "Treat compiler warnings as errors" OFF)
option(PAGEFIT_HEAP_DEBUG "Make the heap check its invariants, and abort when it is corrupt" OFF)
option(PAGEFIT_BENCHMARKS "Build the programs that `pagefit bench` runs" ${stands_alone})
option(PAGEFIT_INSTALL "Let `cmake --install` install pagefit" ${stands_alone})
set(PAGEFIT_BUNDLE_FROM "" CACHE PATH "A conda environment whose libraries are installed too")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  if(stands_alone)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
  else()
    add_compile_options(-O2) # an unoptimised allocator would slow the program down
  endif()
endif()
if(stands_alone)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

include(GNUInstallDirs)
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS ON)
add_compile_definitions($<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)
add_compile_options(-Wall -Wextra
                    "$<$<COMPILE_LANGUAGE:C>:-Wshadow;-Wstrict-prototypes;-Wmissing-prototypes;-Wvla>")
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_LESS 11)
  add_compile_options($<$<COMPILE_LANGUAGE:C>:-Wno-missing-field-initializers>) # wrong on nested designators
endif()
if(PAGEFIT_WERROR)
  add_compile_options(-Werror)
endif()

include(cmake/Dependencies.cmake)
include(cmake/Products.cmake)
if(PAGEFIT_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(PAGEFIT_INSTALL)
  include(cmake/Install.cmake)
elseif(NOT stands_alone)
  # The parent builds just the targets that it uses.
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)
endif()

if(stands_alone)
  include(cmake/Package.cmake)
  include(cmake/Testing.cmake)
endif()
