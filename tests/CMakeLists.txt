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
  add_executable(${folder}_test ${sources})
  target_compile_options(${folder}_test PRIVATE -O0)
  target_link_libraries(${folder}_test PRIVATE ${ARGN} sadvise_test_support fmt::fmt GTest::gmock GTest::gtest_main
                                               rapidcheck)
  gtest_discover_tests(${folder}_test DISCOVERY_MODE PRE_TEST PROPERTIES LABELS unit ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()

sadvise_tests(models sadvise_models)
sadvise_tests(decide sadvise_decide sadvise_formats)
sadvise_tests(formats sadvise_formats)
sadvise_tests(mpi sadvise_formats)

add_subdirectory(lab)
add_subdirectory(bench)
