# Sets `root` to an include root through which FOLDER, and nothing else, is reachable. With these, an include that
# points against the declared dependencies does not compile.
function(sadvise_include_root name folder)
  set(root "${PROJECT_BINARY_DIR}/include/${name}")
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY "${root}/${parent}")
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${root}/${folder}" SYMBOLIC)
  set(root "${root}" PARENT_SCOPE)
endfunction()

# Compiles each folder of a target as one unit. Most of the time, the compiler's and clang-tidy's, goes to the
# libraries' headers, and so they are read once a folder. The sources of a folder share their unnamed namespace.
function(sadvise_unite target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${SADVISE_UNITY_BUILD} UNITY_BUILD_MODE GROUP
                        UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
endfunction()

# sadvise_part(NAME FOLDER [USES target...] [PRIVATELY target...] [APART source...])
# Makes the static library sadvise_NAME from the sources under FOLDER, but for its main.cpp and tests. Sources APART are
# compiled alone, so that a small program can link one without its neighbours and the shared libraries that they need.
function(sadvise_part name folder)
  cmake_parse_arguments(PARSE_ARGV 2 part "" "" "USES;PRIVATELY;APART")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${folder}/*.cpp")
  list(FILTER sources EXCLUDE REGEX "(/main|_test)\\.cpp$")
  sadvise_include_root(${name} ${folder})
  add_library(sadvise_${name} STATIC ${sources})
  target_include_directories(sadvise_${name} PUBLIC "${root}")
  target_link_libraries(sadvise_${name} PUBLIC ${part_USES} PRIVATE fmt::fmt ${part_PRIVATELY})
  sadvise_unite(sadvise_${name})
  list(TRANSFORM part_APART PREPEND "${PROJECT_SOURCE_DIR}/${folder}/")
  set_source_files_properties(${part_APART} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# sadvise_program(NAME FOLDER DESTINATION target...)
function(sadvise_program name folder destination)
  add_executable(${name} ${folder}/main.cpp)
  target_link_libraries(${name} PRIVATE fmt::fmt ${ARGN})
  install(TARGETS ${name} DESTINATION ${destination} COMPONENT Runtime)
endfunction()
