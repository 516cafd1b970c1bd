file(GLOB sources CONFIGURE_DEPENDS *.cpp)
sadvise_include_root(mpi plugin/mpi)

# These are loaded into programs of every kind, so they need the C library alone: no MPI, no C++ runtime and no
# sanitizer's. The C linker with -z defs proves that. Of the models they take headers only. Link-time optimisation
# would part a function from its .symver directive.
add_library(sadvise_mpi MODULE ${sources})
add_library(sadvise_mpirun MODULE launcher/launcher_hook.cpp)
foreach(name mpi mpirun)
  set(target sadvise_${name})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME sadvise-${name} LINKER_LANGUAGE C VISIBILITY_INLINES_HIDDEN ON)
  target_include_directories(${target} PRIVATE "${root}" $<TARGET_PROPERTY:sadvise_models,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_options(${target} PRIVATE -O2 -fno-lto -fno-exceptions -fno-rtti -fno-sanitize=all -U_GLIBCXX_ASSERTIONS)
  target_link_options(${target} PRIVATE -fno-sanitize=all LINKER:-z,defs LINKER:--build-id
                      "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  install(TARGETS ${target} DESTINATION lib/sadvise/plugin COMPONENT Runtime)
  # Whatever installs the helper installs these too.
  add_dependencies(sadvise-ask ${target})
endforeach()
# The daemon, which may be installed without the plugin, copies this one into the hints directory.
install(TARGETS sadvise_mpi DESTINATION lib/sadvise COMPONENT Runtime)
target_link_libraries(sadvise_mpi PRIVATE ${CMAKE_DL_LIBS})
# As one unit, a call's path through several files can be inlined.
set_target_properties(sadvise_mpi PROPERTIES UNITY_BUILD ${SADVISE_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0
                      UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
