add_executable(json_get json_get.c)
target_link_libraries(json_get PRIVATE PkgConfig::JANSSON)

add_library(fake_root STATIC fake_root.c)
target_compile_definitions(fake_root PRIVATE PF_MACHINES="${CMAKE_CURRENT_SOURCE_DIR}/machines")
target_link_libraries(fake_root PRIVATE pf_headers pagefit_static test_support)
add_executable(without_thp without_thp.c)

pagefit_script_test(support_checks checks_test.sh)
