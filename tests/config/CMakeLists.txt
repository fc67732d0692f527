foreach(subject options precedence file compat profile)
  pagefit_unit_test(config_${subject} ${subject}_test.c fixture.c)
endforeach()
target_compile_definitions(config_profile PRIVATE
  SAVED_PROFILE="${CMAKE_CURRENT_SOURCE_DIR}/saved/profile-format-1.conf")

add_executable(option_docs option_docs.c)
# The tables of flags are in the command's own objects.
target_link_libraries(option_docs PRIVATE "$<FILTER:$<TARGET_OBJECTS:pagefit_cli>,EXCLUDE,/cli/main\\.c>"
                      pf_headers pagefit_static PkgConfig::JANSSON PkgConfig::LIBELF m)
add_dependencies(option_docs pagefit_cli)
add_custom_target(option-docs
  COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/update_docs.sh $<TARGET_FILE:option_docs> docs docs
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM)

pagefit_script_test(config_docs docs_test.sh)
pagefit_script_test(config_preload preload_test.sh)
pagefit_script_test(config_damaged damaged_test.sh)
pagefit_script_test(config_site site_test.sh)
