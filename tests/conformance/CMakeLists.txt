# The suite compiles these for each MPI library. The target only tells clang-tidy their flags.
file(GLOB sources CONFIGURE_DEPENDS *.c programs/*.c)
add_library(conformance_sources OBJECT EXCLUDE_FROM_ALL ${sources})
target_compile_definitions(conformance_sources PRIVATE _GNU_SOURCE)
target_link_libraries(conformance_sources PRIVATE MPI::MPI_C)

add_test(NAME conformance.quick COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/conformance" --build "${PROJECT_BINARY_DIR}" --quick)
set_tests_properties(conformance.quick PROPERTIES LABELS conformance RUN_SERIAL ON TIMEOUT 600 SKIP_RETURN_CODE 77)
