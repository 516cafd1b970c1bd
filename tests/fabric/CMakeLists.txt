# The simulator, and the experiments that the tests run small and fabric_bench in full.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "_test\\.cpp$")
sadvise_include_root(fabric_judge tests/fabric)
add_library(sadvise_fabric_judge STATIC ${sources})
sadvise_unite(sadvise_fabric_judge)
target_include_directories(sadvise_fabric_judge PUBLIC "${root}")
target_link_libraries(sadvise_fabric_judge PUBLIC sadvise_decide sadvise_formats PRIVATE fmt::fmt)
cmake_language(DEFER DIRECTORY "${PROJECT_SOURCE_DIR}/tests"
               CALL target_link_libraries fabric_bench PRIVATE sadvise_fabric_judge)

file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)
add_executable(fabric_test ${tests})
sadvise_unite(fabric_test)
target_compile_options(fabric_test PRIVATE -O0)
target_link_libraries(fabric_test PRIVATE sadvise_fabric_judge sadvise_test_support fmt::fmt GTest::gmock
                                          GTest::gtest_main)
gtest_discover_tests(fabric_test DISCOVERY_MODE PRE_TEST PROPERTIES LABELS unit)

add_test(NAME command.fabric COMMAND bats --print-output-on-failure "${CMAKE_CURRENT_SOURCE_DIR}/fabric.bats")
set_tests_properties(command.fabric PROPERTIES LABELS command ENVIRONMENT "BUILD=${PROJECT_BINARY_DIR}")
