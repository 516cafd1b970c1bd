find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

sadvise_part(test_support tests/support USES sadvise_models)
target_compile_definitions(sadvise_test_support PRIVATE SADVISE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# sadvise_tests(FOLDER target...): one GoogleTest program from the sources of a folder.
function(sadvise_tests folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*_test.cpp")
  if(NOT sources)
    return()
  endif()
  set(label unit)
  if(folder STREQUAL "mpi")
    set(label mpi)  # these start real MPI programs, and take a while
  endif()
  add_executable(${folder}_test ${sources})
  set_target_properties(${folder}_test PROPERTIES UNITY_BUILD ${SADVISE_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0
                        UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
  target_compile_options(${folder}_test PRIVATE -O0)
  target_link_libraries(${folder}_test PRIVATE ${ARGN} sadvise_test_support fmt::fmt GTest::gmock GTest::gtest_main
                                               rapidcheck)
  gtest_discover_tests(${folder}_test DISCOVERY_MODE PRE_TEST PROPERTIES LABELS ${label} ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()

sadvise_tests(models sadvise_models)
sadvise_tests(decide sadvise_decide sadvise_formats)
sadvise_tests(formats sadvise_formats sadvise_mpi_libraries)
sadvise_tests(mpi sadvise_formats sadvise_mpi_libraries)
sadvise_tests(fabric sadvise_fabric_judge)

sadvise_tests(db sadvise_db SQLite::SQLite3)
sadvise_tests(weights sadvise_weights)
sadvise_tests(learn sadvise_learn SQLite::SQLite3)
sadvise_tests(jobs sadvise_jobs SQLite::SQLite3)
sadvise_tests(queries sadvise_queries)
sadvise_tests(daemon sadvise_daemon Slurm::Library)

add_test(NAME queries.recipes COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/queries/recipes" "${PROJECT_BINARY_DIR}")
set_tests_properties(queries.recipes PROPERTIES LABELS command)

file(GLOB suites CONFIGURE_DEPENDS command/*.bats)
foreach(suite IN LISTS suites)
  cmake_path(GET suite STEM name)
  add_test(NAME command.${name} COMMAND bats --print-output-on-failure "${suite}")
  set_tests_properties(command.${name} PROPERTIES LABELS command ENVIRONMENT "BUILD=${PROJECT_BINARY_DIR}")
endforeach()

# A test builds this against the installed library. It is named here so that clang-tidy knows its flags.
add_executable(embedding EXCLUDE_FROM_ALL ../etc/example/library/advise.cpp)
target_link_libraries(embedding PRIVATE sadvise_api)

add_subdirectory(fabric)
add_subdirectory(plugin/mpi)
add_subdirectory(plugin/select)
add_subdirectory(fuzz)
add_subdirectory(lab)
add_subdirectory(conformance)
add_subdirectory(bench)
