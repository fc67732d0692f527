if(NOT PAGEFIT_ALL_TESTS)
  return()
endif()

foreach(name sanitize_address sanitize_thread)
  string(REPLACE sanitize_ "" script ${name}.sh)
  pagefit_script_test(${name} ${script})
  set_tests_properties(${name} PROPERTIES LABELS sanitize TIMEOUT 900 RESOURCE_LOCK ${name})
endforeach()
