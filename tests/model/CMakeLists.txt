if(CMAKE_CROSSCOMPILING)
  return()
endif()

# The debug build of the heap. A program that links these objects takes none of the heap from the archive.
file(GLOB heap_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/heap/*.c)
add_library(debug_heap OBJECT ${heap_sources})
target_link_libraries(debug_heap PUBLIC pf_headers)
target_compile_definitions(debug_heap PUBLIC PF_HEAP_DEBUG=1)

# heap_model NAME LAST_SEED [LIBRARY]
function(heap_model name last_seed)
  add_executable(${name} main.c workload.c blocks.c ledger.c kernel.c)
  target_link_libraries(${name} PRIVATE ${ARGN} pf_headers pagefit_static test_support Threads::Threads)
  foreach(call syscall munmap madvise mremap clock_gettime getauxval)
    target_link_options(${name} PRIVATE LINKER:--wrap=${call})
  endforeach()
  add_test(NAME ${name} COMMAND ${name} 0 ${last_seed})
  set_tests_properties(${name} PROPERTIES LABELS model TIMEOUT 300)
endfunction()

heap_model(heap_model 7)
heap_model(heap_model_debug 31 debug_heap)

add_executable(heap_corrupt corrupt.c)
target_link_libraries(heap_corrupt PRIVATE debug_heap pagefit_static test_support Threads::Threads)
pagefit_script_test(heap_corruption corruption_test.sh)
