# The least versions are those of RHEL 9 and EPEL 9. `./run rhel9` builds with them.
find_package(PkgConfig REQUIRED)
find_package(Boost REQUIRED)
find_package(CLI11 REQUIRED)
find_package(CURL 7.76 REQUIRED)
find_package(fmt 8.1 REQUIRED)
find_package(MPI REQUIRED COMPONENTS C)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(spdlog REQUIRED)
find_package(SQLite3 3.34 REQUIRED)
find_package(yaml-cpp REQUIRED)
pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd>=0.9.72)
pkg_check_modules(munge REQUIRED IMPORTED_TARGET munge)

# fmt 8 cannot read format.h after a string was formatted with core.h alone, as happens in a folder's one unit.
if(fmt_VERSION VERSION_LESS 9)
  target_compile_options(fmt::fmt INTERFACE "SHELL:-include fmt/format.h")
endif()

set(SLURM_PREFIX "" CACHE PATH "Where the Slurm to build for is installed, if outside the system's folders")
# Not cached, so that another SLURM_PREFIX takes effect.
if(SLURM_PREFIX)
  find_path(slurm_headers slurm/spank.h PATHS "${SLURM_PREFIX}/include" NO_DEFAULT_PATH NO_CACHE REQUIRED)
  find_library(slurm_library slurm PATHS "${SLURM_PREFIX}" PATH_SUFFIXES lib64 lib NO_DEFAULT_PATH NO_CACHE REQUIRED)
else()
  find_path(slurm_headers slurm/spank.h NO_CACHE REQUIRED)
  find_library(slurm_library slurm NO_CACHE REQUIRED)
endif()
add_library(Slurm::Headers INTERFACE IMPORTED)
target_include_directories(Slurm::Headers INTERFACE "${slurm_headers}")
add_library(Slurm::Library INTERFACE IMPORTED)
target_link_libraries(Slurm::Library INTERFACE Slurm::Headers "${slurm_library}")
get_filename_component(slurm_root "${slurm_headers}/.." ABSOLUTE)
target_compile_definitions(Slurm::Library INTERFACE SADVISE_SCONTROL="${slurm_root}/bin/scontrol"
                                                    SADVISE_SATTACH="${slurm_root}/bin/sattach"
                                                    SADVISE_SACCTMGR="${slurm_root}/bin/sacctmgr")
cmake_path(GET slurm_library PARENT_PATH slurm_library_folder)
if(NOT slurm_library_folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
  target_link_options(Slurm::Library INTERFACE "LINKER:-rpath,${slurm_library_folder}")
endif()

# For the packages.
file(STRINGS "${slurm_headers}/slurm/slurm_version.h" number REGEX "^#define SLURM_VERSION_NUMBER ")
string(REGEX MATCH "0x[0-9a-f]+" number "${number}")
math(EXPR release "(${number} >> 16) * 100 + (${number} >> 8 & 255)")
string(REGEX REPLACE "(..)$" ".\\1" release "${release}")
file(CONFIGURE OUTPUT slurm.env CONTENT "slurm_release=${release}\nslurm_library=${slurm_library}\n")
