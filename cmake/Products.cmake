# The libraries, the shim and the command. The build tree has the layout of an installation, so the
# command finds the shim and the benchmarks the same way in both.

list(APPEND CMAKE_BUILD_RPATH ${PAGEFIT_LIBRARY_FOLDERS})
set(PAGEFIT_BIN_DIR ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR})
set(PAGEFIT_LIB_DIR ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR})
set(PAGEFIT_BENCHMARK_FOLDER pagefit/benchmarks) # under the library folder
set(PAGEFIT_BUNDLE_FOLDER pagefit/bundled) # likewise
file(RELATIVE_PATH lib_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})

# What any code needs in order to include our internal headers.
add_library(pf_headers INTERFACE)
target_include_directories(pf_headers INTERFACE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_include_directories(pf_headers SYSTEM INTERFACE ${PAGEFIT_SYSTEM_INCLUDES} ${JANSSON_INCLUDE_DIRS})
target_compile_definitions(pf_headers INTERFACE ${PAGEFIT_FEATURES}
  PF_VERSION="${PROJECT_VERSION}" PF_SYSCONFDIR="${CMAKE_INSTALL_FULL_SYSCONFDIR}"
  PF_BIN_FOLDER="${CMAKE_INSTALL_BINDIR}" PF_LIB_FOLDER="${CMAKE_INSTALL_LIBDIR}"
  PF_LIB_FROM_BIN="${lib_from_bin}" PF_BENCHMARK_FOLDER="${PAGEFIT_BENCHMARK_FOLDER}"
  PF_BUNDLE_FOLDER="${PAGEFIT_BUNDLE_FOLDER}" PF_HAS_BUNDLE=$<BOOL:${PAGEFIT_BUNDLE_FROM}>)
if(PAGEFIT_HEAP_DEBUG)
  target_compile_definitions(pf_headers INTERFACE PF_HEAP_DEBUG=1)
endif()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.c)
file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS src/cli/*.c)
file(GLOB preload_sources CONFIGURE_DEPENDS preload/*.c)
list(REMOVE_ITEM core_sources ${cli_sources})

add_library(pf_objects OBJECT ${core_sources})
target_link_libraries(pf_objects PRIVATE pf_headers)
set_target_properties(pf_objects PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)

add_library(pagefit_static STATIC $<TARGET_OBJECTS:pf_objects>)
add_library(pagefit SHARED $<TARGET_OBJECTS:pf_objects>)
add_library(pagefit_preload SHARED $<TARGET_OBJECTS:pf_objects> ${preload_sources})
foreach(library pagefit_static pagefit pagefit_preload)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  # By its plain name once installed, because a project with Fortran alone cannot find Threads.
  target_link_libraries(${library} PRIVATE ${CMAKE_DL_LIBS} $<BUILD_INTERFACE:Threads::Threads>
                                           $<INSTALL_INTERFACE:pthread>)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME pagefit C_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY ${PAGEFIT_LIB_DIR} ARCHIVE_OUTPUT_DIRECTORY ${PAGEFIT_LIB_DIR})
endforeach()
add_library(pagefit::pagefit ALIAS pagefit)
add_library(pagefit::preload ALIAS pagefit_preload)
add_library(pagefit::static ALIAS pagefit_static)
set(pagefit_FORTRAN_SOURCE ${PROJECT_SOURCE_DIR}/include/pagefit/pagefit.f90 CACHE INTERNAL "For a parent project")

set_target_properties(pagefit PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
target_link_options(pagefit PRIVATE LINKER:-z,defs,-z,nodelete
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/pagefit.map)

# initfirst: the shim starts while the process has one thread and no library has used its static data.
# now: no lazy binding, which would enter the dynamic linker from inside malloc or a signal handler.
# entry: see os/probe.h. wrap: our own system calls pass by our interposer.
set_target_properties(pagefit_preload PROPERTIES OUTPUT_NAME pagefit-preload)
target_link_libraries(pagefit_preload PRIVATE $<BUILD_INTERFACE:pf_headers>)
target_link_options(pagefit_preload PRIVATE LINKER:-z,defs,-z,initfirst,-z,now,-z,nodelete
                    LINKER:--entry=pf_run_as_probe,--wrap=syscall
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/preload.map)

set_property(TARGET pagefit PROPERTY LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/pagefit.map)
set_property(TARGET pagefit_preload PROPERTY LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/preload.map)

add_executable(pagefit_cli ${cli_sources})
target_link_libraries(pagefit_cli PRIVATE pf_headers pagefit_static PkgConfig::JANSSON PkgConfig::LIBELF m)
set_target_properties(pagefit_cli PROPERTIES OUTPUT_NAME pagefit RUNTIME_OUTPUT_DIRECTORY ${PAGEFIT_BIN_DIR})
add_dependencies(pagefit_cli pagefit_preload)
