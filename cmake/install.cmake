# `cmake --install` and `cpack`. Nothing installed names the prefix, so the tree can be moved.
include(CMakePackageConfigHelpers)

install(TARGETS wavesmith_static wavesmith_shared EXPORT wavesmith INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES include/wavesmith.h include/wavesmith_driver.h include/wavesmith_explain.h include/wavesmith_tools.h
        TYPE INCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/wavesmith)
install(EXPORT wavesmith NAMESPACE wavesmith:: FILE wavesmith-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(wavesmith-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/wavesmith-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/wavesmith.pc.in wavesmith.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/wavesmith.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The manifests stay out of the loader's folders, where every program would take the simulator for a GPU, and could
# switch the layer on.
install(TARGETS wavesmith_cli)
install(TARGETS wavesmith_vulkan wavesmith_layer wavesmith_amdgpu wavesmith_trace
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/wavesmith)
install(FILES ${PROJECT_BINARY_DIR}/wavesmith_icd.json ${PROJECT_BINARY_DIR}/wavesmith_layer.json
              ${PROJECT_BINARY_DIR}/wavesmith_trace.json
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/wavesmith)

install(FILES docs/wavesmith.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN *.1 EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The wavesmith maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "glslang-tools, spirv-tools, libvulkan1, mesa-vulkan-drivers, clang-15, llvm-spirv-15")
include(CPack)
