find_package(benchmark REQUIRED)

# Each NAME_bench.cpp is a program, built by the target `benchmarks` only.
add_custom_target(benchmarks)
file(GLOB sources CONFIGURE_DEPENDS *_bench.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE sadvise_decide sadvise_formats sadvise_test_support fmt::fmt
                                        benchmark::benchmark)
  add_dependencies(benchmarks ${name})
endforeach()

target_link_libraries(daemon_load_bench PRIVATE sadvise_http Slurm::Library)
target_link_libraries(request_storm_bench PRIVATE sadvise_daemon)
target_link_libraries(sacct_bench PRIVATE sadvise_daemon)
target_link_libraries(selector_answer_bench PRIVATE sadvise_jobs)

# placement_bench compiles this with SimGrid's wrapper. The target only tells clang-tidy where mpi.h is.
add_library(placement_job OBJECT EXCLUDE_FROM_ALL placement_job.c)
target_link_libraries(placement_job PRIVATE MPI::MPI_C)
