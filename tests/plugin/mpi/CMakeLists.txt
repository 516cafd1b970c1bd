file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(pmpi_test ${sources} "${PROJECT_SOURCE_DIR}/plugin/mpi/call_rules.cpp"
                         "${PROJECT_SOURCE_DIR}/plugin/mpi/trial.cpp")
target_compile_options(pmpi_test PRIVATE -O0)
set_source_files_properties(schedule_test.cpp PROPERTIES COMPILE_OPTIONS -O1)  # it checks millions of transfers
target_include_directories(pmpi_test PRIVATE $<TARGET_PROPERTY:sadvise_mpi_code,INCLUDE_DIRECTORIES>)
target_link_libraries(pmpi_test PRIVATE sadvise_jobs sadvise_queries sadvise_test_support fmt::fmt GTest::gmock GTest::gtest_main)
gtest_discover_tests(pmpi_test DISCOVERY_MODE PRE_TEST PROPERTIES LABELS unit)

add_executable(forced_table forced_table.cpp)
target_compile_options(forced_table PRIVATE -O0)
target_link_libraries(forced_table PRIVATE sadvise_mpi_libraries fmt::fmt)

add_test(NAME pmpi.preload COMMAND bats --timing --print-output-on-failure "${CMAKE_CURRENT_SOURCE_DIR}/preload.bats")
set_tests_properties(pmpi.preload PROPERTIES LABELS mpi RUN_SERIAL ON TIMEOUT 600
                                             ENVIRONMENT "BUILD=${PROJECT_BINARY_DIR}")

# The suite and the benchmarks compile these with each MPI's wrapper. The target only tells clang-tidy their flags.
file(GLOB programs CONFIGURE_DEPENDS programs/*.c programs/*.cpp)
add_library(pmpi_programs OBJECT EXCLUDE_FROM_ALL ${programs})
target_include_directories(pmpi_programs PRIVATE $<TARGET_PROPERTY:sadvise_mpi_code,INCLUDE_DIRECTORIES>)
target_compile_definitions(pmpi_programs PRIVATE _GNU_SOURCE OMPI_SKIP_MPICXX)
target_link_libraries(pmpi_programs PRIVATE MPI::MPI_C)
