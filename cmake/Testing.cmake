# Settles which tests are built, and adds them. They need packages that a user's build does not, so AUTO takes them
# only where those are installed. ON takes them in any case, and fails at what is missing.

set(BUILD_TESTING AUTO CACHE STRING "Build the host tests: ON, OFF, or AUTO for if their packages are installed")
set(PAGEFIT_ALL_TESTS AUTO CACHE STRING "Add the tests with guests, sanitizers or outside programs: ON, OFF or AUTO")
if(NOT BUILD_TESTING)
  return()
endif()

# pagefit_find_obstacle(host|all): sets `obstacle` to why those tests' packages are not known to be there, or to "".
function(pagefit_find_obstacle tests)
  execute_process(
    COMMAND sh -c "root=.; . cmake/setup.sh; dpkg-query --version && for_${tests}_tests missing_required_packages >&2"
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} RESULT_VARIABLE no_dpkg OUTPUT_QUIET ERROR_VARIABLE missing)
  string(REGEX REPLACE "(\\|[^\n]*)?\n" " " missing "${missing}")
  string(STRIP "${missing}" missing)
  set(obstacle "")
  if(no_dpkg)
    set(obstacle "they are made for the packages of Debian and Ubuntu. -DBUILD_TESTING=ON tries them here")
  elseif(missing)
    set(obstacle "packages are missing, which tests/run installs: ${missing}")
  endif()
  set(obstacle "${obstacle}" PARENT_SCOPE)
endfunction()

if(PAGEFIT_ALL_TESTS MATCHES "^(AUTO|auto)$")
  pagefit_find_obstacle(all)
  string(COMPARE EQUAL "${obstacle}${PAGEFIT_LEFT_OUT}" "" PAGEFIT_ALL_TESTS)
elseif(PAGEFIT_ALL_TESTS AND PAGEFIT_LEFT_OUT)
  list(JOIN PAGEFIT_LEFT_OUT ", " names)
  message(FATAL_ERROR "PAGEFIT_ALL_TESTS needs every optional library, and this build is without ${names}.")
endif()

set(obstacle "")
if(BUILD_TESTING MATCHES "^(AUTO|auto)$")
  pagefit_find_obstacle(host)
endif()

enable_testing()
if(obstacle)
  message(STATUS "pagefit: the tests are off: ${obstacle}")
  # With no test at all, ctest would report success.
  add_test(NAME tests_are_off COMMAND sh -c "echo \"The tests are off: $0\"; exit 1" "${obstacle}")
else()
  add_subdirectory(tests)
endif()
