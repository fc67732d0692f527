# Settles which tests are built, and adds them. They need packages that a user's build does not, so AUTO takes them
# only where those are installed. ON takes them in any case, and fails at what is missing.

set(BUILD_TESTING AUTO CACHE STRING "Build the host tests: ON, OFF, or AUTO for if their packages are installed")
set(PAGEFIT_ALL_TESTS AUTO CACHE STRING "Add the tests with guests, sanitizers or outside programs: ON, OFF or AUTO")
if(NOT BUILD_TESTING)
  return()
endif()

if(PAGEFIT_ALL_TESTS MATCHES "^(AUTO|auto)$")
  pagefit_ask_setup(missing "command -v dpkg-query >/dev/null && for_all_tests missing_required_packages || echo all")
  string(COMPARE EQUAL "${missing}${PAGEFIT_LEFT_OUT}" "" PAGEFIT_ALL_TESTS)
elseif(PAGEFIT_ALL_TESTS AND PAGEFIT_LEFT_OUT)
  list(JOIN PAGEFIT_LEFT_OUT ", " names)
  message(FATAL_ERROR "PAGEFIT_ALL_TESTS needs every optional library, and this build is without ${names}.")
endif()

set(obstacle "")
if(BUILD_TESTING MATCHES "^(AUTO|auto)$")
  pagefit_ask_setup(missing "local_names $(lacking tests/packages.txt)")
  if(missing)
    set(obstacle "packages are missing, which tests/run fetches: ${missing}")
  endif()
endif()

enable_testing()
if(obstacle)
  message(STATUS "pagefit: the tests are off: ${obstacle}")
  # With no test at all, ctest would report success.
  add_test(NAME tests_are_off COMMAND sh -c "echo \"The tests are off: $0\"; exit 1" "${obstacle}")
else()
  add_subdirectory(tests)
endif()
