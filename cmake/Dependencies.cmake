# What the products need of other libraries. The runtime loads each with dlopen when it first needs it, so only
# their headers are built in. Only the command links any.

include(CheckIncludeFiles)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

# pagefit_ask_setup(OUT CODE): what shell code prints that uses cmake/setup.sh, with this build's compiler and prefixes.
function(pagefit_ask_setup out code)
  string(JOIN : prefixes ${CMAKE_PREFIX_PATH} $ENV{CMAKE_PREFIX_PATH})
  execute_process(COMMAND ${CMAKE_COMMAND} -E env CC=${CMAKE_C_COMPILER} CMAKE_PREFIX_PATH=${prefixes}
                          sh -c "root=.; . cmake/setup.sh; ${code}"
                  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(${out} "${answer}" PARENT_SCOPE)
endfunction()

# pagefit_find_headers(HEADER PACKAGE): sets `folder`, and `advice` for when that is not found. PACKAGE is Debian's.
# A compiler with a sysroot, as conda's, does not see what CMake finds in /usr/include.
function(pagefit_find_headers header package)
  string(MAKE_C_IDENTIFIER "PAGEFIT_INCLUDE_${header}" cached)
  find_path(${cached} ${header} HINTS ${CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES})
  set(trouble "is missing")
  if(${cached})
    set(CMAKE_REQUIRED_INCLUDES ${${cached}})
    set(CMAKE_REQUIRED_QUIET ON)
    check_include_files("stddef.h;${header}" ${cached}_COMPILES LANGUAGE C)
    if(${cached}_COMPILES)
      set(folder ${${cached}} PARENT_SCOPE)
      return()
    endif()
    set(trouble "is in ${${cached}}, where this compiler cannot use it")
    unset(${cached} CACHE)
    unset(${cached}_COMPILES CACHE)
  endif()
  pagefit_ask_setup(name "local_names ${package}")
  set(folder "" PARENT_SCOPE)
  set(advice "${header} ${trouble}. Install ${name}, or add the folder it is installed in to CMAKE_PREFIX_PATH."
      PARENT_SCOPE)
endfunction()

# pagefit_use(NAME): takes the headers in `folder`, and sets PAGEFIT_LIBRARY_<name> to the library's file. In the
# build tree, a run path lets the runtime load one that is outside the system's folders.
macro(pagefit_use name)
  list(APPEND PAGEFIT_SYSTEM_INCLUDES ${folder})
  find_library(PAGEFIT_LIBRARY_${name} ${name} HINTS ${folder}/../lib ${folder}/../lib64)
  mark_as_advanced(PAGEFIT_LIBRARY_${name})
  get_filename_component(folder "${PAGEFIT_LIBRARY_${name}}" DIRECTORY)
  if(folder AND NOT folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES AND NOT CMAKE_CROSSCOMPILING)
    list(APPEND PAGEFIT_LIBRARY_FOLDERS ${folder})
  endif()
endmacro()

# pagefit_needs(HEADER PACKAGE NAME)
macro(pagefit_needs header package name)
  pagefit_find_headers(${header} ${package})
  if(NOT folder)
    message(FATAL_ERROR "${advice}")
  endif()
  pagefit_use(${name})
endmacro()

# pagefit_may_use(NAME HEADER PACKAGE LOSS): adds the option PAGEFIT_WITH_<NAME>, and defines PF_HAVE_<NAME> as
# 1 or 0. The one file that includes the header has stand-ins under #else; other code tests it with `if`.
macro(pagefit_may_use name header package loss)
  if(NOT DEFINED PAGEFIT_WITH_${name}) # a parent project may have set it
    set(PAGEFIT_WITH_${name} AUTO CACHE STRING "ON, OFF, or AUTO for if ${header} is found. Without it, ${loss}")
  endif()
  set(folder "")
  set(advice "PAGEFIT_WITH_${name} is off.")
  if(PAGEFIT_WITH_${name})
    pagefit_find_headers(${header} ${package})
  endif()
  if(folder)
    list(APPEND PAGEFIT_FEATURES PF_HAVE_${name}=1)
    string(TOLOWER ${name} library)
    string(REGEX REPLACE "^lib" "" library ${library})
    pagefit_use(${library})
    list(APPEND PAGEFIT_OPTIONAL_LIBRARIES ${PAGEFIT_LIBRARY_${library}})
  elseif(PAGEFIT_WITH_${name} AND NOT PAGEFIT_WITH_${name} MATCHES "^(AUTO|auto)$")
    message(FATAL_ERROR "PAGEFIT_WITH_${name} is on, but ${advice}")
  else()
    message(STATUS "pagefit: in this build, ${loss}: ${advice}")
    list(APPEND PAGEFIT_FEATURES PF_HAVE_${name}=0)
    list(APPEND PAGEFIT_LEFT_OUT ${name})
  endif()
endmacro()

set(PAGEFIT_SYSTEM_INCLUDES "")
set(PAGEFIT_LIBRARY_FOLDERS "")
set(PAGEFIT_FEATURES "")
set(PAGEFIT_OPTIONAL_LIBRARIES "")
set(PAGEFIT_LEFT_OUT "")

pagefit_needs(hwloc.h libhwloc-dev hwloc)
pagefit_needs(jansson.h libjansson-dev jansson)
pagefit_needs(gelf.h libelf-dev elf)
pagefit_may_use(PAPI papi.h libpapi-dev "only the kernel's generic events are counted")
pagefit_may_use(CAPSTONE capstone/capstone.h libcapstone-dev "samples tell no data addresses")
pagefit_may_use(LIBDW elfutils/libdwelf.h libdw-dev "profiles have no source lines")
pagefit_may_use(LIBNUMA numaif.h libnuma-dev "--place and --migrate do nothing")
pagefit_may_use(LIBHUGETLBFS hugetlbfs.h libhugetlbfs-dev "no hugetlbfs mount is used")

pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(LIBELF REQUIRED IMPORTED_TARGET libelf)
