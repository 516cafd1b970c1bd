# sadvise_part(NAME FOLDER [USES target...] [PRIVATELY target...])
#
# Makes the static library sadvise_NAME from the sources under FOLDER. Its headers are reachable only through a
# link in an include root of its own, so an include that points against the declared dependencies does not compile.
function(sadvise_part name folder)
  cmake_parse_arguments(PARSE_ARGV 2 part "" "" "USES;PRIVATELY")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${folder}/*.cpp")
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")

  set(root "${PROJECT_BINARY_DIR}/include/${name}")
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY "${root}/${parent}")
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${root}/${folder}" SYMBOLIC)

  if(sources)
    add_library(sadvise_${name} STATIC ${sources})
    target_include_directories(sadvise_${name} PUBLIC "${root}")
    target_link_libraries(sadvise_${name} PUBLIC ${part_USES} PRIVATE fmt::fmt ${part_PRIVATELY})
  else()
    add_library(sadvise_${name} INTERFACE)
    target_include_directories(sadvise_${name} INTERFACE "${root}")
    target_link_libraries(sadvise_${name} INTERFACE ${part_USES})
  endif()
endfunction()
