from pathlib import Path
from typing import List

from spack_repo.builtin.build_systems.cmake import CMakePackage

from spack.package import conflicts, depends_on, version


class Sadvise(CMakePackage):
    """A job placement advisor for Slurm. It chooses a job's nodes, their rank order and its MPI
    algorithms from measurements of the network and from past runs."""

    # The clone that holds this recipe.
    git = Path(__file__).resolve().parents[6].as_uri()

    version("main", branch="main")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.22:", type="build")
    depends_on("pkgconfig", type="build")

    depends_on("boost@1.74:", type="build")
    depends_on("cli11@2.1:", type="build")
    depends_on("nlohmann-json@3.11:", type="build")

    depends_on("curl@7.76:")
    depends_on("fmt@8.1:9")
    depends_on("libmicrohttpd@0.9.72:")
    depends_on("mpi")
    depends_on("openssl@3:")
    depends_on("spdlog@1.10")
    depends_on("sqlite@3.34:")
    depends_on("yaml-cpp@0.6.3:0.7")

    # These two must be the ones that the cluster runs: declare them as external packages.
    depends_on("munge")
    depends_on("slurm@22:")

    conflicts("%gcc@:10", msg="sadvise needs C++20 as of GCC 11")

    def cmake_args(self) -> List[str]:
        slurm = str(self.spec["slurm"].prefix)
        return [
            self.define("BUILD_TESTING", False),
            self.define("SADVISE_MANUAL", False),  # Spack has no scdoc
            self.define("SLURM_PREFIX", "" if slurm == "/usr" else slurm),
        ]
