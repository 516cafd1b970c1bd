# Sets `root` to an include root through which FOLDER, and nothing else, is reachable. With these, an include that
# points against the declared dependencies does not compile.
function(sadvise_include_root name folder)
  set(root "${PROJECT_BINARY_DIR}/include/${name}")
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY "${root}/${parent}")
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${root}/${folder}" SYMBOLIC)
  set(root "${root}" PARENT_SCOPE)
endfunction()

# sadvise_part(NAME FOLDER [USES target...] [PRIVATELY target...])
# Makes the static library sadvise_NAME from the sources under FOLDER, but for its main.cpp.
function(sadvise_part name folder)
  cmake_parse_arguments(PARSE_ARGV 2 part "" "" "USES;PRIVATELY")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${folder}/*.cpp")
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  sadvise_include_root(${name} ${folder})
  add_library(sadvise_${name} STATIC ${sources})
  target_include_directories(sadvise_${name} PUBLIC "${root}")
  target_link_libraries(sadvise_${name} PUBLIC ${part_USES} PRIVATE fmt::fmt ${part_PRIVATELY})
endfunction()

# sadvise_program(NAME FOLDER DESTINATION target...)
function(sadvise_program name folder destination)
  add_executable(${name} ${folder}/main.cpp)
  target_link_libraries(${name} PRIVATE fmt::fmt ${ARGN})
  install(TARGETS ${name} DESTINATION ${destination} COMPONENT Runtime)
endfunction()
