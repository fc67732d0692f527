# Spack's recipe. docs/install.md says how to use it.
from spack.package import depends_on, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Pagefit(CMakePackage):  # type: ignore[misc]
    """Large pages, thread pinning and NUMA placement for unmodified OpenMP programs."""

    manual_download = True
    url = "file:///pagefit-0.1.0-source.tar.gz"

    license("MIT")
    version("0.1.0")

    variant("papi", default=True, description="Count the events that PAPI names")
    variant("capstone", default=True, description="Tell which arrays samples fall on")
    variant("numa", default=True, description="Move pages between NUMA nodes")

    depends_on("c", type="build")
    depends_on("fortran", type="build")
    depends_on("cmake@3.16:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("elfutils")
    depends_on("hwloc@2:")
    depends_on("jansson")
    depends_on("papi", when="+papi")
    depends_on("capstone", when="+capstone")
    depends_on("numactl", when="+numa")

    def cmake_args(self) -> list[str]:
        return [
            self.define("BUILD_TESTING", False),
            self.define("PAGEFIT_WITH_LIBHUGETLBFS", False),
            self.define("PAGEFIT_WITH_LIBDW", True),
            self.define_from_variant("PAGEFIT_WITH_PAPI", "papi"),
            self.define_from_variant("PAGEFIT_WITH_CAPSTONE", "capstone"),
            self.define_from_variant("PAGEFIT_WITH_LIBNUMA", "numa"),
        ]
