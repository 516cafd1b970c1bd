# The MPI programs that the lab's tests run as users' jobs.
file(GLOB programs CONFIGURE_DEPENDS programs/*.c)
foreach(source IN LISTS programs)
  cmake_path(GET source STEM name)
  add_executable(lab_${name} ${source})
  set_target_properties(lab_${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY programs)
  target_link_libraries(lab_${name} PRIVATE MPI::MPI_C m)
  list(APPEND program_targets lab_${name})
endforeach()

add_executable(lab_best_fit programs/best_fit.cpp)
set_target_properties(lab_best_fit PROPERTIES OUTPUT_NAME best_fit RUNTIME_OUTPUT_DIRECTORY programs)
target_link_libraries(lab_best_fit PRIVATE sadvise_decide sadvise_formats)

add_executable(lab_false_daemon programs/false_daemon.cpp)
set_target_properties(lab_false_daemon PROPERTIES OUTPUT_NAME false_daemon RUNTIME_OUTPUT_DIRECTORY programs)
target_link_libraries(lab_false_daemon PRIVATE sadvise_select_headers)

add_executable(lab_start_jobs programs/start_jobs.cpp)
set_target_properties(lab_start_jobs PROPERTIES OUTPUT_NAME start_jobs RUNTIME_OUTPUT_DIRECTORY programs)
target_link_libraries(lab_start_jobs PRIVATE Slurm::Library)

# Each suite gets a cluster of its own, with the options on its line "# lab: ...".
# They run one at a time: the shaped links need the processors.
file(GLOB suites CONFIGURE_DEPENDS *.bats)
foreach(suite IN LISTS suites)
  cmake_path(GET suite STEM name)
  file(STRINGS "${suite}" options REGEX "^# lab: " LIMIT_COUNT 1)
  string(REPLACE "# lab: " "" options "${options}")
  separate_arguments(options UNIX_COMMAND "${options}")
  add_test(NAME lab.${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/lab" --build "${PROJECT_BINARY_DIR}" ${options} --
                                    bats --timing --print-output-on-failure "${suite}")
  set_tests_properties(lab.${name} PROPERTIES LABELS lab RUN_SERIAL ON TIMEOUT 600 SKIP_RETURN_CODE 77)
endforeach()

add_test(NAME lab.differential COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/differential" "${PROJECT_BINARY_DIR}" 12)
add_test(NAME lab.differential_whole COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/differential" "${PROJECT_BINARY_DIR}")
set_tests_properties(lab.differential lab.differential_whole PROPERTIES LABELS lab RUN_SERIAL ON TIMEOUT 600
                     SKIP_RETURN_CODE 77)

# `./run long` runs these, and `./run test` does not.
set_tests_properties(lab.differential_whole lab.selector_queue PROPERTIES LABELS long)

add_custom_target(demo_parts)
add_dependencies(demo_parts sadvise sadvised sadvise-weights sadvise-probe sadvise-ask sadvise_spank sadvise_select
                 lab_collective)

add_custom_target(lab_parts)
add_dependencies(lab_parts demo_parts ${program_targets} lab_best_fit lab_false_daemon lab_start_jobs)
