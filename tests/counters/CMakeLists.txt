pagefit_unit_test(counters_reason reason_test.c)
pagefit_unit_test(counters_api api_test.c)

add_executable(counters_scenario scenario.c)
target_link_libraries(counters_scenario PRIVATE pf_headers pagefit_static test_support Threads::Threads)
if(NOT "PAPI" IN_LIST PAGEFIT_LEFT_OUT)
  find_library(PAGEFIT_PAPI_LIBRARY papi)
  pagefit_test_program(own_papi own_papi.c)
  target_link_libraries(own_papi PRIVATE pf_headers ${PAGEFIT_PAPI_LIBRARY})
endif()

pagefit_script_test(counters_scenarios scenarios.sh)

pagefit_test_program(team_faults team_faults.c)
target_link_libraries(team_faults PRIVATE OpenMP::OpenMP_C)
pagefit_script_test(counters_end_to_end end_to_end.sh)
pagefit_guest_test(counters_guest guest.sh GUESTS arm64 ALSO ppc64le)

pagefit_unit_test(counters_derived_event derived_event_test.c)
pagefit_unit_test(counters_words words_test.c ../report/sample.c)
pagefit_unit_test(counters_advice advice_test.c ../report/sample.c)

pagefit_test_program(counted_threads counted_threads.c)
target_link_libraries(counted_threads PRIVATE OpenMP::OpenMP_C)
pagefit_script_test(counters_by_thread by_thread.sh $<$<BOOL:${PAGEFIT_ALL_TESTS}>:perf>)
pagefit_script_test(counters_events events.sh)
pagefit_script_test(counters_names names.sh)
pagefit_tests_need(PAPI counters_scenarios counters_end_to_end counters_by_thread counters_events counters_names)
if(PAGEFIT_ALL_TESTS)
  pagefit_script_test(counters_unknown_cpu unknown_cpu.sh)
endif()

pagefit_test_program(page_hopper page_hopper.c)
pagefit_script_test(counters_tenfold tenfold.sh)

add_executable(tlb_events tlb_events.c)
target_link_libraries(tlb_events PRIVATE pf_headers pagefit_static ${CMAKE_DL_LIBS})
pagefit_guest_test(counters_tlb_events tlb_events.sh GUESTS x86 arm64 ppc64le)
