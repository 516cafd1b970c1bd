cmake_minimum_required(VERSION 3.22)
project(sadvise VERSION 0.1.0 DESCRIPTION "A job placement advisor for Slurm" LANGUAGES C CXX)

option(SADVISE_WARNINGS_AS_ERRORS "Stop the build at the first warning" OFF)
option(SADVISE_UNITY_BUILD "Compile each folder as one unit" ON)
option(BUILD_TESTING "Build the tests and benchmarks" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers -fstack-protector-strong)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(LINKER:-z,relro,-z,now,--as-needed)
# An object holds a whole folder, of which a program keeps what it calls.
add_compile_options(-ffunction-sections -fdata-sections)
add_link_options(LINKER:--gc-sections)
if(SADVISE_WARNINGS_AS_ERRORS)
  add_compile_options(-Werror)
endif()

include(cmake/parts.cmake)

include(cmake/dependencies.cmake)

# A part sees the headers of those that it USES, and no others.
sadvise_part(models models)
sadvise_part(system advisor/system USES sadvise_models PRIVATELY OpenSSL::Crypto APART digest.cpp)
sadvise_part(db db USES sadvise_models PRIVATELY SQLiteCpp SQLite::SQLite3)
sadvise_part(formats advisor/formats USES sadvise_models PRIVATELY yaml-cpp APART text/hostlist.cpp text/text.cpp measurements/probe_lines.cpp)
sadvise_part(mpi_libraries advisor/mpi USES sadvise_models PRIVATELY sadvise_formats sadvise_system)
sadvise_part(decide advisor/decide USES sadvise_models sadvise_mpi_libraries)
sadvise_part(protocol advisor/protocol USES sadvise_models PRIVATELY nlohmann_json::nlohmann_json)
sadvise_part(slurm advisor/slurm USES sadvise_models PRIVATELY sadvise_system Slurm::Library)
sadvise_part(weights advisor/weights USES sadvise_formats sadvise_system PRIVATELY sadvise_slurm)
sadvise_part(http advisor/http USES sadvise_protocol sadvise_system
             PRIVATELY CURL::libcurl PkgConfig::microhttpd PkgConfig::munge APART client.cpp server.cpp)
sadvise_part(learn advisor/learn USES sadvise_db sadvise_decide sadvise_formats sadvise_system PRIVATELY spdlog::spdlog)
sadvise_part(jobs advisor/jobs USES sadvise_learn sadvise_protocol PRIVATELY spdlog::spdlog)
sadvise_part(queries advisor/queries USES sadvise_learn sadvise_protocol PRIVATELY nlohmann_json::nlohmann_json)
sadvise_part(daemon advisor/daemon
             USES sadvise_http sadvise_jobs sadvise_queries sadvise_slurm sadvise_weights spdlog::spdlog)
sadvise_part(command advisor/command USES sadvise_http sadvise_queries sadvise_weights)
sadvise_part(probe advisor/probe USES sadvise_formats PRIVATELY MPI::MPI_C)
sadvise_part(helper plugin/helper USES sadvise_formats sadvise_mpi_libraries sadvise_http)

# Only formulas and searches gain from full optimisation; the rest builds much faster without.
foreach(part command daemon jobs protocol queries)
  target_compile_options(sadvise_${part} PRIVATE -O1)
endforeach()
foreach(part command daemon queries)
  target_compile_definitions(sadvise_${part} PUBLIC SADVISE_VERSION="${PROJECT_VERSION}")
endforeach()
target_compile_definitions(sadvise_probe PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

# The parts find each other by these paths, so they do not follow GNUInstallDirs.
sadvise_program(sadvise advisor/command bin sadvise_command CLI11::CLI11)
sadvise_program(sadvised advisor/daemon sbin sadvise_daemon)
sadvise_program(sadvise-weights advisor/weights libexec/sadvise sadvise_weights)
sadvise_program(sadvise-probe advisor/probe libexec/sadvise sadvise_probe MPI::MPI_C)
sadvise_program(sadvise-ask plugin/helper libexec/sadvise sadvise_helper)
target_compile_options(sadvise PRIVATE -O1)

add_subdirectory(advisor/api)
add_subdirectory(plugin/spank)
add_subdirectory(plugin/select)
add_subdirectory(plugin/inert)
add_subdirectory(plugin/mpi)
add_subdirectory(man)

add_subdirectory(etc)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
