file(GLOB sources CONFIGURE_DEPENDS *.c *.cpp)
sadvise_include_root(spank plugin/spank)

# Slurm's symbols stay undefined: the process that loads the plugin has them. The C++ runtime is linked in, so
# that no job pays for loading it, and the plugin is never unloaded, since hooks run from atexit.
add_library(sadvise_spank MODULE ${sources})
set_target_properties(sadvise_spank PROPERTIES OUTPUT_NAME sadvise PREFIX "")
target_include_directories(sadvise_spank PRIVATE "${root}")
target_link_libraries(sadvise_spank PRIVATE Slurm::Headers ${CMAKE_DL_LIBS})
target_link_options(sadvise_spank PRIVATE -static-libstdc++ -static-libgcc LINKER:-z,nodelete
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
install(TARGETS sadvise_spank DESTINATION lib/slurm COMPONENT Runtime)
