# What `cmake --install` puts in place, beside the benchmarks. No installed file names the prefix to find
# another, so the whole tree can be moved.

include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/pagefit)

set_target_properties(pagefit_static PROPERTIES EXPORT_NAME static)
set_target_properties(pagefit_preload PROPERTIES EXPORT_NAME preload)
install(TARGETS pagefit_cli)
install(TARGETS pagefit pagefit_static pagefit_preload EXPORT pagefit)
install(DIRECTORY include/pagefit TYPE INCLUDE)

foreach(section 1 3)
  file(GLOB pages CONFIGURE_DEPENDS docs/man/*.${section})
  install(FILES ${pages} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
endforeach()
# So that `man pagefit_alloc` works.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cmake/pagefit.map)
file(READ cmake/pagefit.map exports)
string(REGEX MATCHALL "(pagefit|upmlib)_[a-z_]*[a-z]" functions "${exports}")
list(REMOVE_DUPLICATES functions)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/package/function.3 CONTENT ".so man3/pagefit.3\n")
foreach(function ${functions})
  install(FILES ${PROJECT_BINARY_DIR}/package/function.3 DESTINATION ${CMAKE_INSTALL_MANDIR}/man3
          RENAME ${function}.3)
endforeach()

install(FILES src/cli/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME pagefit)

file(GLOB pages CONFIGURE_DEPENDS docs/*.md docs/*.png)
install(FILES LICENSE ${pages} TYPE DOC)
install(DIRECTORY docs/examples TYPE DOC USE_SOURCE_PERMISSIONS)

install(EXPORT pagefit NAMESPACE pagefit:: FILE pagefit-targets.cmake DESTINATION ${package_folder})
configure_package_config_file(cmake/pagefit-config.cmake.in package/pagefit-config.cmake
                              INSTALL_DESTINATION ${package_folder} PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(package/pagefit-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/pagefit-config.cmake
              ${PROJECT_BINARY_DIR}/package/pagefit-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/pagefit.pc.in package/pagefit.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/pagefit.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(module_folder ${CMAKE_INSTALL_DATADIR}/modulefiles/pagefit)
file(RELATIVE_PATH prefix_from_module ${CMAKE_INSTALL_FULL_DATADIR}/modulefiles/pagefit ${CMAKE_INSTALL_PREFIX})
configure_file(packaging/modulefile.in package/modulefile @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/modulefile DESTINATION ${module_folder} RENAME ${PROJECT_VERSION})

if(PAGEFIT_BUNDLE_FROM)
  find_program(PAGEFIT_PATCHELF patchelf HINTS ${PAGEFIT_BUNDLE_FROM}/bin)
  if(NOT PAGEFIT_PATCHELF OR NOT IS_DIRECTORY ${PAGEFIT_BUNDLE_FROM}/conda-meta)
    message(FATAL_ERROR "PAGEFIT_BUNDLE_FROM must be a conda environment, with patchelf in it or on PATH.")
  endif()
  install(CODE "
    set(conda [[${PAGEFIT_BUNDLE_FROM}]])
    set(patchelf [[${PAGEFIT_PATCHELF}]])
    set(loaded [[${PAGEFIT_LIBRARY_hwloc};${PAGEFIT_OPTIONAL_LIBRARIES}]])
    set(library_folder [[${CMAKE_INSTALL_LIBDIR}/${PAGEFIT_BUNDLE_FOLDER}]])
    set(licence_folder [[${CMAKE_INSTALL_DOCDIR}/licences]])
    set(gpl [[${PROJECT_SOURCE_DIR}/packaging/GPL-3.0.txt]])
    set(work [[${PROJECT_BINARY_DIR}/package/bundle]])
    include([[${CMAKE_CURRENT_LIST_DIR}/Bundle.cmake]])")
endif()
