# Every message that the protocol's sources define, as one list of types.
file(GLOB protocol_headers RELATIVE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/advisor/protocol/*.hpp")
list(FILTER protocol_headers EXCLUDE REGEX "/json")
list(TRANSFORM protocol_headers REPLACE ".+" "#include \"\\0\"\n")
string(JOIN "" includes ${protocol_headers})
file(GLOB protocol_sources "${PROJECT_SOURCE_DIR}/advisor/protocol/*.cpp")
set(messages)
foreach(source IN LISTS protocol_sources)
  file(READ "${source}" code)
  string(REGEX MATCHALL "(SADVISE_MESSAGE\\(|decode<)[A-Za-z]+" names "${code}")
  list(APPEND messages ${names})
endforeach()
list(TRANSFORM messages REPLACE ".*[(<]" "protocol::")
list(JOIN messages ", " messages)
file(CONFIGURE OUTPUT generated/messages.hpp CONTENT "${includes}#define SADVISE_ALL_MESSAGES ${messages}\n")

# tests/sanitize links it with libFuzzer. It is named in every build, so that clang-tidy knows its flags.
# Taking single sources spares it the build of their whole parts.
add_executable(fuzzer EXCLUDE_FROM_ALL fuzzer.cpp ../../advisor/jobs/record/spool.cpp ../../advisor/jobs/record/spool_reserve.cpp
                                       ../../plugin/mpi/call_rules.cpp)
target_include_directories(fuzzer PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated"
                                          $<TARGET_PROPERTY:sadvise_jobs,INTERFACE_INCLUDE_DIRECTORIES>
                                          $<TARGET_PROPERTY:sadvise_mpi_code,INCLUDE_DIRECTORIES>)
target_link_libraries(fuzzer PRIVATE sadvise_formats sadvise_helper sadvise_protocol sadvise_select_headers
                                     sadvise_weights fmt::fmt)
