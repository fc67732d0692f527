if(CMAKE_CROSSCOMPILING)
  return()
endif()

pagefit_script_test(install_manual manual.sh)

if(NOT PAGEFIT_ALL_TESTS)
  return()
endif()

pagefit_script_test(install_completion completion.sh)
pagefit_script_test(install_source source.sh ${CMAKE_COMMAND} ${CMAKE_CPACK_COMMAND} ${CMAKE_C_COMPILER})
set_tests_properties(install_source PROPERTIES TIMEOUT 900)

if(PAGEFIT_BENCHMARKS)
  pagefit_script_test(install install.sh ${CMAKE_COMMAND} ${CMAKE_C_COMPILER} ${CMAKE_INSTALL_LIBDIR}
                      ${PROJECT_VERSION})
  pagefit_script_test(install_packages packages.sh ${CMAKE_CPACK_COMMAND} ${CMAKE_INSTALL_LIBDIR} ${PROJECT_VERSION})
  set_tests_properties(install install_packages PROPERTIES RESOURCE_LOCK install_manifest)
endif()
