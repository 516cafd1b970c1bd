file(GLOB sources CONFIGURE_DEPENDS *.cpp)
sadvise_include_root(mpi plugin/mpi)

# These are loaded into programs of every kind, so they need the C library alone: no MPI, no C++ runtime and no
# sanitizer's. The C linker with -z defs proves that. Of the models they take headers only.
add_library(sadvise_mpi_code OBJECT ${sources})
add_library(sadvise_mpi MODULE)
# The same without MPI 4's large-count functions, which a program must not find if its library has none.
add_library(sadvise_mpi3 MODULE)
add_library(sadvise_mpirun MODULE launcher/launcher_hook.cpp sanitizer_options.cpp)
foreach(target sadvise_mpi_code sadvise_mpirun)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON)
  target_include_directories(${target} PRIVATE "${root}" $<TARGET_PROPERTY:sadvise_models,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_options(${target} PRIVATE -O2 -fno-exceptions -fno-rtti -fno-sanitize=all -U_GLIBCXX_ASSERTIONS)
endforeach()
# As one unit, a call's path through several files can be inlined.
set_target_properties(sadvise_mpi_code PROPERTIES UNITY_BUILD ${SADVISE_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0
                      UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")

function(sadvise_preload name exports)
  set(target sadvise_${name})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME sadvise-${name} LINKER_LANGUAGE C)
  target_link_options(${target} PRIVATE -fno-sanitize=all LINKER:-z,defs LINKER:--build-id
                      "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/${exports}")
  install(TARGETS ${target} DESTINATION lib/sadvise/plugin COMPONENT Runtime)
  # Whatever installs the helper installs these too.
  add_dependencies(sadvise-ask ${target})
endfunction()
sadvise_preload(mpi exports.map)
sadvise_preload(mpi3 mpi3_exports.map)
sadvise_preload(mpirun exports.map)

foreach(target sadvise_mpi sadvise_mpi3)
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:sadvise_mpi_code>)
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
  # The daemon, which may be installed without the plugin, copies these into the hints directory.
  install(TARGETS ${target} DESTINATION lib/sadvise COMPONENT Runtime)
endforeach()
