cmake_path(GET slurm_library PARENT_PATH folder)
find_file(cons_tres select_cons_tres.so PATHS "${folder}/slurm" "${folder}/slurm-wlm" NO_DEFAULT_PATH NO_CACHE REQUIRED)
cmake_path(GET cons_tres PARENT_PATH slurm_plugins)
# For the lab.
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/slurm_plugins" CONTENT "${slurm_plugins}\n")

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
sadvise_include_root(select plugin/select)
add_library(sadvise_select_headers INTERFACE)
target_include_directories(sadvise_select_headers INTERFACE "${root}" "${PROJECT_BINARY_DIR}/include/protocol")

# Slurm's own plugin is a dependency, so Slurm finds there every symbol that this file lacks: the plugin's name, its
# version and all the other operations. The two files have one name, and differ by their sonames. This one is never
# unloaded, since it has a thread.
add_library(sadvise_select MODULE ${sources})
set_target_properties(sadvise_select PROPERTIES OUTPUT_NAME select_cons_tres PREFIX "" SKIP_BUILD_RPATH ON)
target_link_libraries(sadvise_select PRIVATE sadvise_select_headers Slurm::Headers ${CMAKE_DL_LIBS}
                      "-Wl,--push-state,--no-as-needed,${cons_tres},--pop-state")
target_link_options(sadvise_select PRIVATE -static-libstdc++ -static-libgcc LINKER:-z,nodelete
                    LINKER:-soname,sadvise-select.so "LINKER:--disable-new-dtags,-rpath,${slurm_plugins}"
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
sadvise_unite(sadvise_select)
install(TARGETS sadvise_select DESTINATION lib/sadvise/select COMPONENT Runtime)
