file(GLOB sources CONFIGURE_DEPENDS *.cpp)
sadvise_include_root(mpi plugin/mpi)

# It is loaded into every program of a step, so it needs the C library alone: no MPI, no C++ runtime and no
# sanitizer's. The C linker with -z defs proves that. Of the models it takes headers only.
add_library(sadvise_mpi MODULE ${sources})
set_target_properties(sadvise_mpi PROPERTIES OUTPUT_NAME sadvise-mpi LINKER_LANGUAGE C VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(sadvise_mpi PRIVATE "${root}" $<TARGET_PROPERTY:sadvise_models,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_options(sadvise_mpi PRIVATE -O2 -fno-exceptions -fno-rtti -fno-sanitize=all -U_GLIBCXX_ASSERTIONS)
target_link_options(sadvise_mpi PRIVATE -fno-sanitize=all LINKER:-z,defs
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_link_libraries(sadvise_mpi PRIVATE ${CMAKE_DL_LIBS})
install(TARGETS sadvise_mpi DESTINATION lib/sadvise COMPONENT Runtime)
# Whatever installs the helper installs this too.
add_dependencies(sadvise-ask sadvise_mpi)
