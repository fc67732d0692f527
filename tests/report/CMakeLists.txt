pagefit_unit_test(report_summary summary_test.c sample.c)
pagefit_unit_test(report_save save_test.c sample.c)
target_link_libraries(report_save PRIVATE PkgConfig::JANSSON)
pagefit_unit_test(report_fields fields_test.c ${PROJECT_SOURCE_DIR}/src/cli/report/decode.c)
target_link_libraries(report_fields PRIVATE PkgConfig::JANSSON)
target_compile_definitions(report_fields PRIVATE SAVED="${CMAKE_CURRENT_SOURCE_DIR}/saved")

pagefit_script_test(report_command command.sh)

pagefit_test_program(report_workload ${PROJECT_SOURCE_DIR}/docs/examples/plain.c json_namesakes.c)
target_link_libraries(report_workload PRIVATE OpenMP::OpenMP_C)
set_target_properties(report_workload PROPERTIES ENABLE_EXPORTS ON)
pagefit_script_test(report_end_to_end end_to_end.sh)
