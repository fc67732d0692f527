pagefit_test_program(as_user as_user.c)
pagefit_test_program(lab_probe lab_probe.c)

if(NOT PAGEFIT_ALL_TESTS)
  return()
endif()

foreach(guest ${PAGEFIT_GUESTS})
  add_test(NAME prepare.${guest} COMMAND sh ${PAGEFIT_GUEST_LAB}/prepare.sh ${guest} ${PROJECT_BINARY_DIR})
  set_tests_properties(prepare.${guest} PROPERTIES LABELS guest FIXTURES_SETUP guest_${guest} TIMEOUT 1200)
  if(guest IN_LIST PAGEFIT_SLOW_GUESTS)
    set_tests_properties(prepare.${guest} PROPERTIES LABELS "guest;repeat" TIMEOUT 3600)
  endif()
endforeach()

pagefit_guest_test(lab_machine machine_test.sh GUESTS ${PAGEFIT_GUESTS} ARGS "two words" "it's")

pagefit_script_test(lab_failures failures_test.sh)
set_tests_properties(lab_failures PROPERTIES LABELS guest FIXTURES_REQUIRED guest_x86)
