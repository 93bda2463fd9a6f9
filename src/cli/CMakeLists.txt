find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(libpng REQUIRED IMPORTED_TARGET libpng)

file(GLOB sources CONFIGURE_DEPENDS *.c)
file(RELATIVE_PATH lib_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
add_executable(wavesmith_cli ${sources})
target_compile_definitions(wavesmith_cli PRIVATE _GNU_SOURCE WAVESMITH_VERSION="${PROJECT_VERSION}"
                                                 INSTALLED_DRIVER_FOLDER="${lib_from_bin}/wavesmith")
target_link_libraries(wavesmith_cli PRIVATE wavesmith_runtime PkgConfig::jansson PkgConfig::libpng Threads::Threads)
set_target_properties(wavesmith_cli PROPERTIES OUTPUT_NAME wavesmith RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
