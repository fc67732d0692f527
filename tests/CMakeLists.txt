# Each folder here tests one area, and lists its own tests with the functions below. A test that needs more than
# packages.txt, or takes long, goes under `if(PAGEFIT_ALL_TESTS)`.

pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
if(CMOCKA_VERSION VERSION_GREATER_EQUAL 2) # it deprecates assert_in_range, whose successors cmocka 1 lacks
  set_property(TARGET PkgConfig::CMOCKA APPEND PROPERTY INTERFACE_COMPILE_OPTIONS -Wno-deprecated-declarations)
endif()
if(NOT CMAKE_CROSSCOMPILING)
  enable_language(CXX)
  enable_language(Fortran)
endif()
find_package(OpenMP REQUIRED COMPONENTS C)

set(PAGEFIT_TEST_BIN ${CMAKE_CURRENT_BINARY_DIR}/bin)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PAGEFIT_TEST_BIN})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PAGEFIT_TEST_BIN})

# The programs then run on that glibc, and not on the machine's.
set(PAGEFIT_TEST_LOADER "" CACHE FILEPATH "A dynamic loader for the tests' programs, with its libraries beside it")
set(PAGEFIT_TEST_LINK_OPTIONS "")
if(PAGEFIT_TEST_LOADER)
  get_filename_component(glibc ${PAGEFIT_TEST_LOADER} DIRECTORY)
  set(PAGEFIT_TEST_LINK_OPTIONS -Wl,--dynamic-linker=${PAGEFIT_TEST_LOADER},-rpath,${glibc},--disable-new-dtags)
  add_link_options(${PAGEFIT_TEST_LINK_OPTIONS})
endif()
if(PAGEFIT_BUNDLE_FROM)
  add_link_options(LINKER:-rpath-link,${PAGEFIT_BUNDLE_FROM}/lib) # conda's linker looks only in its sysroot
endif()

add_library(test_support STATIC support/kernel_view.c)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
set_target_properties(test_support PROPERTIES POSITION_INDEPENDENT_CODE ON)

# pagefit_unit_test(NAME SOURCE...): a cmocka program that calls internal functions.
function(pagefit_unit_test name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE pf_headers pagefit_static test_support PkgConfig::CMOCKA)
  # No guest runs one.
  set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ${CMAKE_CROSSCOMPILING})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS unit SKIP_RETURN_CODE 77 TIMEOUT 120)
endfunction()

# pagefit_test_program(NAME SOURCE...): a program that knows nothing of pagefit, for scripts to run.
# Without builtins, the compiler cannot drop or fold the calls under test.
function(pagefit_test_program name)
  add_executable(${name} ${ARGN})
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:C,CXX>:-fno-builtin>)
  target_link_libraries(${name} PRIVATE test_support Threads::Threads ${CMAKE_DL_LIBS} rt)
endfunction()

# pagefit_script_test(NAME SCRIPT [ARG...]): a shell script built on support/lib.sh.
function(pagefit_script_test name script)
  add_test(NAME ${name} COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set(environment PF_CLI=$<TARGET_FILE:pagefit_cli> PF_SHIM=$<TARGET_FILE:pagefit_preload>
                  PF_BIN=${PAGEFIT_TEST_BIN} PF_TESTS=${PROJECT_SOURCE_DIR}/tests PF_BUILD=${PROJECT_BINARY_DIR})
  set_tests_properties(${name} PROPERTIES LABELS host SKIP_RETURN_CODE 77 TIMEOUT 300
                                          ENVIRONMENT "${environment}")
endfunction()

# pagefit_tests_need(LIBRARY TEST...): in a build without that optional library, ctest lists them as not run.
# LIBRARY is named as in PAGEFIT_WITH_<LIBRARY>.
function(pagefit_tests_need library)
  if(library IN_LIST PAGEFIT_LEFT_OUT)
    set_tests_properties(${ARGN} PROPERTIES DISABLED ON)
  endif()
endfunction()

include(guest/Guests.cmake)

file(GLOB areas CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(area ${areas})
  get_filename_component(area ${area} DIRECTORY)
  add_subdirectory(${area})
endforeach()
