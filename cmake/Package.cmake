# What `cpack` makes: a tarball that works wherever it is unpacked, and a .deb or an RPM where their tools are.

find_program(PAGEFIT_SHLIBDEPS dpkg-shlibdeps)
set(CPACK_GENERATOR TGZ)
if(PAGEFIT_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
find_program(PAGEFIT_RPMBUILD rpmbuild)
if(PAGEFIT_RPMBUILD)
  list(APPEND CPACK_GENERATOR RPM)
endif()
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/PackageDepends.cmake)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/PackageModes.cmake)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME pagefit-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The pagefit authors" CACHE STRING "The maintainer that the packages name")
set(CPACK_PACKAGE_DESCRIPTION "\
pagefit puts a program's heap and static arrays on large pages, pins its
OpenMP threads, and shows what the kernel really gave. It needs no relink
and no root. This package has the command, the LD_PRELOAD shim, and the
library with its C and Fortran interfaces.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_PACKAGE_VENDOR ${CPACK_PACKAGE_CONTACT})
set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_LICENSE MIT)
if(PAGEFIT_BUNDLE_FROM)
  set(CPACK_RPM_PACKAGE_LICENSE "MIT, and others for the libraries that it brings")
endif()
set(CPACK_RPM_PACKAGE_GROUP Productivity/Clustering/Computing)
set(CPACK_RPM_PACKAGE_DESCRIPTION "${CPACK_PACKAGE_DESCRIPTION}")
set(CPACK_RPM_PACKAGE_RELOCATABLE OFF)
set(CPACK_RPM_USER_FILELIST "%license /usr/${CMAKE_INSTALL_DOCDIR}/LICENSE")
# They belong to the system.
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION
    ${CMAKE_INSTALL_LIBDIR}/cmake ${CMAKE_INSTALL_LIBDIR}/pkgconfig share/modulefiles share/man share/man/man1
    share/man/man3 share/bash-completion share/bash-completion/completions)
list(TRANSFORM CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION PREPEND /usr/)
set(CPACK_RPM_COMPRESSION_TYPE gzip) # which every rpm reads
# cpack has stripped them, and a second pass can break what patchelf has changed.
set(CPACK_RPM_SPEC_MORE_DEFINE "%define _build_id_links none\n%define __strip /bin/true")

# Neither packager sees what is loaded with dlopen. PackageDepends.cmake adds these files.
set(CPACK_PAGEFIT_DEPENDS ${PAGEFIT_LIBRARY_hwloc})
set(CPACK_PAGEFIT_RECOMMENDS ${PAGEFIT_OPTIONAL_LIBRARIES})
if(PAGEFIT_BUNDLE_FROM)
  list(FILTER CPACK_PAGEFIT_DEPENDS EXCLUDE REGEX "^${PAGEFIT_BUNDLE_FROM}/")
  list(FILTER CPACK_PAGEFIT_RECOMMENDS EXCLUDE REGEX "^${PAGEFIT_BUNDLE_FROM}/")
endif()

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME pagefit-${PROJECT_VERSION}-source)
string(REGEX REPLACE "[][+.*?^$()|]" "\\\\\\0" top "${PROJECT_SOURCE_DIR}")
string(REGEX REPLACE "[][+.*?^$()|]" "\\\\\\0" build "${PROJECT_BINARY_DIR}")
set(CPACK_SOURCE_IGNORE_FILES "^${top}/(build[^/]*|\\.git)(/|$)" "^${build}/" /__pycache__/)

include(CPack)
