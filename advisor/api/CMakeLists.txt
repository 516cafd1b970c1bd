include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
sadvise_include_root(api advisor/api)

add_library(sadvise_api SHARED advisor.cpp)
set_target_properties(sadvise_api PROPERTIES OUTPUT_NAME sadvise EXPORT_NAME sadvise SOVERSION 1)
configure_file(advisor.hpp public/sadvise/advisor.hpp COPYONLY)
target_include_directories(sadvise_api PRIVATE "${root}"
                           INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/public> $<INSTALL_INTERFACE:include>)
target_link_libraries(sadvise_api PRIVATE sadvise_queries)
target_link_options(sadvise_api PRIVATE "LINKER:--no-undefined,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/sadvise)
install(TARGETS sadvise_api EXPORT sadvise DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT Library)
install(FILES advisor.hpp DESTINATION include/sadvise COMPONENT Library)
install(EXPORT sadvise NAMESPACE sadvise:: FILE sadvise-config.cmake DESTINATION ${package_folder} COMPONENT Library)
write_basic_package_version_file(sadvise-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/sadvise-config-version.cmake" DESTINATION ${package_folder} COMPONENT Library)
