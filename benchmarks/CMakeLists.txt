# Plain OpenMP programs: nothing here includes or links pagefit.

find_package(OpenMP REQUIRED COMPONENTS C)

set(PAGEFIT_STREAM_ELEMENTS 30000000 CACHE STRING "Elements in each STREAM array")
set(matmul_order 7000)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PAGEFIT_LIB_DIR}/${PAGEFIT_BENCHMARK_FOLDER})

# The figures must not depend on the build type. -O3 could reorder the naive loops. With builtins, the copy
# kernel would become memcpy, and a malloc could be dropped along with its free.
add_compile_options(-O2 $<$<COMPILE_LANG_AND_ID:C,GNU>:-fno-tree-loop-distribute-patterns>)
foreach(name memcpy memmove malloc free)
  add_compile_options($<$<COMPILE_LANGUAGE:C>:-fno-builtin-${name}>)
endforeach()

add_library(bench_harness STATIC harness.c memory.c)
target_include_directories(bench_harness PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(bench_harness PUBLIC OpenMP::OpenMP_C Threads::Threads ${CMAKE_DL_LIBS} m)

foreach(part stream stream_kernels matmul matmul_naive matmul_blocked storage_malloc
             cg multigrid fft adi pic random_access lockstep temporaries)
  add_library(bench_${part} OBJECT ${part}.c)
  target_link_libraries(bench_${part} PUBLIC bench_harness)
endforeach()
target_compile_definitions(bench_stream PRIVATE STREAM_ELEMENTS=${PAGEFIT_STREAM_ELEMENTS})
target_compile_definitions(bench_matmul PRIVATE MATMUL_ORDER=${matmul_order})

add_custom_target(benchmarks)

function(add_benchmark name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE bench_harness)
  add_dependencies(benchmarks ${name})
  install(TARGETS ${name} DESTINATION ${CMAKE_INSTALL_LIBDIR}/${PAGEFIT_BENCHMARK_FOLDER})
endfunction()

# add_benchmark_pair(NAME BYTES PART...): NAME-static and NAME-malloc, from the same objects. BYTES is an
# expression for the static form's room.
function(add_benchmark_pair name bytes)
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_OBJECTS:bench_\\0>" OUTPUT_VARIABLE objects)
  add_benchmark(${name}-malloc ${objects} $<TARGET_OBJECTS:bench_storage_malloc>)
  add_benchmark(${name}-static ${objects} storage_static.c)
  math(EXPR capacity "${bytes}")
  target_compile_definitions(${name}-static PRIVATE CAPACITY=${capacity})
endfunction()

set(MiB 1048576)
add_benchmark_pair(stream "24 * ${PAGEFIT_STREAM_ELEMENTS}" stream stream_kernels)
add_benchmark_pair(matmul-naive "24 * ${matmul_order} * ${matmul_order}" matmul matmul_naive)
add_benchmark_pair(matmul-blocked "24 * ${matmul_order} * ${matmul_order}" matmul matmul_blocked)
add_benchmark_pair(cg "98 * ${MiB}" cg)
add_benchmark_pair(multigrid "189 * ${MiB}" multigrid)
add_benchmark_pair(fft "65 * ${MiB}" fft)
add_benchmark_pair(adi "123 * ${MiB}" adi)
add_benchmark_pair(pic "124 * ${MiB}" pic)
add_benchmark_pair(random "306 * ${MiB}" random_access)
add_benchmark_pair(lockstep "184 * ${MiB}" lockstep)
add_benchmark_pair(temporaries "62 * ${MiB}" temporaries)

include(CheckLanguage)
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
  find_package(OpenMP COMPONENTS Fortran)
endif()
if(CMAKE_Fortran_COMPILER AND OpenMP_Fortran_FOUND)
  foreach(form static malloc)
    add_benchmark(matmul-fortran-${form} matmul_fortran_main.c matmul_fortran.F90)
    target_link_libraries(matmul-fortran-${form} PRIVATE OpenMP::OpenMP_Fortran)
    target_compile_definitions(matmul-fortran-${form} PRIVATE MATMUL_ORDER=2000)
    set_target_properties(matmul-fortran-${form} PROPERTIES LINKER_LANGUAGE C Fortran_MODULE_DIRECTORY ${form})
  endforeach()
  target_compile_definitions(matmul-fortran-static PRIVATE IN_COMMON)
else()
  message(STATUS "No Fortran compiler with OpenMP, so the Fortran benchmarks are left out")
endif()

# CMake would drop a repeated object file, so the copies are named in a response file.
set(code_parts 576)
add_library(bench_code_part OBJECT code_part.c)
target_compile_options(bench_code_part PRIVATE -g0 -fno-lto)
add_benchmark(code-large code.c $<TARGET_OBJECTS:bench_code_part>)
target_compile_definitions(code-large PRIVATE PARTS=${code_parts})
math(EXPR copies "${code_parts} - 1")
string(REPEAT "\"$<TARGET_OBJECTS:bench_code_part>\"\n" ${copies} list)
file(GENERATE OUTPUT code_parts-$<CONFIG>.txt CONTENT "${list}")
target_link_options(code-large PRIVATE @${CMAKE_CURRENT_BINARY_DIR}/code_parts-$<CONFIG>.txt)

foreach(name conflict churn small remote threads medium realloc chase)
  add_benchmark(alloc-${name} alloc_${name}.c)
endforeach()

check_language(CXX)
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
  add_benchmark(alloc-new alloc_small.c objects_new.cpp)
  target_compile_definitions(alloc-new PRIVATE OBJECTS_BY_NEW)
  target_compile_options(alloc-new PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fsized-deallocation>)
  set_target_properties(alloc-new PROPERTIES CXX_STANDARD 14)
else()
  message(STATUS "No C++ compiler, so alloc-new is left out")
endif()

add_benchmark(fill-arrays fill.c)
add_benchmark(pool-workers pool_workers.c)

foreach(name blocks threads sparse fragments)
  foreach(scale 1 10)
    add_benchmark(scale-${name}-${scale}x scale_${name}.c)
    target_compile_definitions(scale-${name}-${scale}x PRIVATE SCALE=${scale})
  endforeach()
endforeach()

# What `pagefit bench` does not list lies one folder up.
get_filename_component(upper_folder ${PAGEFIT_BENCHMARK_FOLDER} DIRECTORY)

# For `pagefit bench --peers`. Bound at once, so that it fails to load beside a library that is no mimalloc.
add_library(mimalloc-adapter MODULE mimalloc_adapter.c)
target_compile_options(mimalloc-adapter PRIVATE -fno-plt)
target_link_options(mimalloc-adapter PRIVATE LINKER:-z,now)
set_target_properties(mimalloc-adapter PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PAGEFIT_LIB_DIR}/${upper_folder})

# For `pagefit numa`.
add_executable(numa-kernels numa/main.c numa/kernels.c)
target_link_libraries(numa-kernels PRIVATE bench_harness)
set_target_properties(numa-kernels PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PAGEFIT_LIB_DIR}/${upper_folder})

add_dependencies(benchmarks mimalloc-adapter numa-kernels)
install(TARGETS mimalloc-adapter numa-kernels DESTINATION ${CMAKE_INSTALL_LIBDIR}/${upper_folder})
