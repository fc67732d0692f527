# Only the sanitizers' build makes these targets; see fuzz.sh.
file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/cli/*.c)
list(FILTER command_sources EXCLUDE REGEX /main.c$)
add_library(fuzzed_command STATIC EXCLUDE_FROM_ALL ${command_sources})
get_target_property(command_libraries pagefit_cli LINK_LIBRARIES)
target_link_libraries(fuzzed_command PUBLIC ${command_libraries})
set_target_properties(fuzzed_command PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_library(fuzz_helpers STATIC EXCLUDE_FROM_ALL settings.c)
target_link_libraries(fuzz_helpers PUBLIC pf_headers test_support fake_root fuzzed_command)

foreach(subject values environment settings_file kernel_text saved_report program_output)
  add_executable(fuzz_${subject} EXCLUDE_FROM_ALL ${subject}.c)
  target_link_libraries(fuzz_${subject} PRIVATE fuzz_helpers)
  target_link_options(fuzz_${subject} PRIVATE -fsanitize=fuzzer)
endforeach()
target_sources(fuzz_saved_report PRIVATE json_mutator.c)
target_compile_definitions(fuzz_saved_report PRIVATE
  SOUND_REPORT="${PROJECT_SOURCE_DIR}/tests/report/saved/format-1.json")

if(NOT PAGEFIT_ALL_TESTS)
  return()
endif()

pagefit_script_test(fuzz fuzz.sh)
set_tests_properties(fuzz PROPERTIES LABELS sanitize TIMEOUT 3600 RESOURCE_LOCK sanitize_address)
