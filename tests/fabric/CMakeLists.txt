# The simulator, and the experiments that the tests run small and fabric_bench in full.
sadvise_part(fabric_judge tests/fabric USES sadvise_decide sadvise_formats)
cmake_language(DEFER DIRECTORY "${PROJECT_SOURCE_DIR}/tests"
               CALL target_link_libraries fabric_bench PRIVATE sadvise_fabric_judge)

add_test(NAME command.fabric COMMAND bats --print-output-on-failure "${CMAKE_CURRENT_SOURCE_DIR}/fabric.bats")
set_tests_properties(command.fabric PROPERTIES LABELS command ENVIRONMENT "BUILD=${PROJECT_BINARY_DIR}")
