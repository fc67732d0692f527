pagefit_unit_test(heap_extents extents_test.c)
pagefit_unit_test(heap_large_cache large_cache_test.c)

pagefit_test_program(heap_family family.c)
pagefit_test_program(heap_stress stress.c)
pagefit_test_program(heap_policies policies.c)

add_library(heap_hooks SHARED hook_library.c)
target_compile_options(heap_hooks PRIVATE -fno-builtin)
pagefit_test_program(heap_hooked hooked.c)
target_link_libraries(heap_hooked PRIVATE heap_hooks)

add_library(heap_partial_wrapper SHARED partial_wrapper.c)

add_library(heap_bump SHARED own_malloc.c)
target_compile_options(heap_bump PRIVATE -fno-builtin)
pagefit_test_program(heap_own_malloc own_malloc_user.c own_malloc.c)
pagefit_test_program(heap_linked_malloc own_malloc_user.c)
target_link_libraries(heap_linked_malloc PRIVATE heap_bump)

pagefit_script_test(heap_behaviour behaviour_test.sh)
pagefit_script_test(heap_policy policies_test.sh)

if(CMAKE_CXX_COMPILER_LOADED AND NOT CMAKE_CROSSCOMPILING)
  add_executable(heap_operators operators.cpp)
  add_executable(heap_operators_own operators.cpp)
  add_library(heap_operators_plugin MODULE operators.cpp)
  foreach(target heap_operators_own heap_operators_plugin)
    target_compile_definitions(${target} PRIVATE OWN_OPERATORS)
  endforeach()
  set_source_files_properties(operators.cpp PROPERTIES COMPILE_OPTIONS "-fsized-deallocation;-fno-inline;-fvisibility=default")
  pagefit_test_program(heap_operators_host operators_host.c)
  pagefit_script_test(heap_operators operators_test.sh)
endif()
