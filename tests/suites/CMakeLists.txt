if(NOT PAGEFIT_ALL_TESTS)
  return()
endif()

pagefit_script_test(suites_cpython cpython.sh)
set_tests_properties(suites_cpython PROPERTIES TIMEOUT 1800)
pagefit_script_test(suites_stress_ng stress_ng.sh)
