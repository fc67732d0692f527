set(PAGEFIT_GUEST_LAB ${CMAKE_CURRENT_LIST_DIR})
set(PAGEFIT_GUESTS x86 x86-slurm x86-old x86-mthp x86-1g x86-4node arm64 ppc64le)
set(PAGEFIT_SLOW_GUESTS arm64-64k) # their kernels have to be compiled
list(APPEND PAGEFIT_GUESTS ${PAGEFIT_SLOW_GUESTS})

# pagefit_guest_test(NAME SCRIPT [GUESTS] GUEST... [ALSO GUEST...] [ARGS ARG...] [TIMEOUT SECONDS]): for each guest, a
# test NAME.GUEST that runs the script there as root. Those after ALSO, and slow guests, have the label
# `repeat`, which CI leaves out.
function(pagefit_guest_test name script)
  if(NOT PAGEFIT_ALL_TESTS)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 2 test "" TIMEOUT "GUESTS;ALSO;ARGS")
  list(APPEND test_GUESTS ${test_UNPARSED_ARGUMENTS})
  if(NOT test_GUESTS AND NOT test_ALSO)
    message(FATAL_ERROR "${name} names no guest. The guests are: ${PAGEFIT_GUESTS}")
  endif()
  if(NOT test_TIMEOUT)
    set(test_TIMEOUT 300)
  endif()
  # The lab's own limit comes first, since it says what happened and cleans up.
  math(EXPR outer_timeout "${test_TIMEOUT} + 60")
  get_filename_component(script ${script} ABSOLUTE)
  foreach(guest ${test_GUESTS} ${test_ALSO})
    if(NOT guest IN_LIST PAGEFIT_GUESTS)
      message(FATAL_ERROR "${name}: there is no guest '${guest}'. The guests are: ${PAGEFIT_GUESTS}")
    endif()
    add_test(NAME ${name}.${guest} COMMAND sh ${PAGEFIT_GUEST_LAB}/run.sh --prepared --timeout ${test_TIMEOUT}
                                           ${guest} ${PROJECT_BINARY_DIR} ${script} ${test_ARGS})
    set_tests_properties(${name}.${guest} PROPERTIES LABELS guest FIXTURES_REQUIRED guest_${guest}
                                                     SKIP_RETURN_CODE 77 TIMEOUT ${outer_timeout})
    if(guest IN_LIST test_ALSO OR guest IN_LIST PAGEFIT_SLOW_GUESTS)
      set_property(TEST ${name}.${guest} APPEND PROPERTY LABELS repeat)
    endif()
  endforeach()
endfunction()
