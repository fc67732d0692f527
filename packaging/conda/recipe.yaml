# For rattler-build. docs/install.md says how to use it.
package:
  name: pagefit
  version: 0.1.0

source:
  path: ../..

build:
  script:
    - cmake -B build-conda -G Ninja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX=$PREFIX -DCMAKE_INSTALL_LIBDIR=lib
      -DCMAKE_PREFIX_PATH=$PREFIX -DBUILD_TESTING=OFF -DPAGEFIT_WITH_LIBHUGETLBFS=OFF
    - cmake --build build-conda
    - cmake --install build-conda

requirements:
  build: [gcc_linux-64, gfortran_linux-64, sysroot_linux-64 2.28.*, cmake, ninja, pkg-config]
  host: [elfutils, jansson, libcapstone, libhwloc, libnuma, papi, zlib, zstd]
  # pagefit opens these with dlopen.
  run: [libcapstone, libhwloc, libnuma, papi]

tests:
  - script: pagefit run --bind spread true

about:
  summary: Large pages, thread pinning and NUMA placement for unmodified OpenMP programs
  license: MIT
  license_file: LICENSE
