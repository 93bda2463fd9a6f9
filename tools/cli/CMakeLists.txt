find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET GLOBAL jansson)
pkg_check_modules(libdw REQUIRED IMPORTED_TARGET GLOBAL libdw libelf)
pkg_check_modules(libpng REQUIRED IMPORTED_TARGET GLOBAL libpng)

file(GLOB sources CONFIGURE_DEPENDS *.c)
file(RELATIVE_PATH lib_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
add_executable(wavesmith_cli ${sources})
target_compile_definitions(wavesmith_cli PRIVATE _GNU_SOURCE WAVESMITH_VERSION="${PROJECT_VERSION}"
                                                 INSTALLED_DRIVER_FOLDER="${lib_from_bin}/wavesmith")
target_link_libraries(wavesmith_cli PRIVATE wavesmith_runtime wavesmith_selftest PkgConfig::jansson PkgConfig::libdw PkgConfig::libpng
                                            Threads::Threads)
set_target_properties(wavesmith_cli PROPERTIES OUTPUT_NAME wavesmith RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The report's page, with its style and script in it, as the bytes of a C array.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page.html report/page.css report/page.js)
file(READ report/page.html page)
file(READ report/page.css style)
file(READ report/page.js script)
string(REPLACE "%STYLE%" "${style}" page "${page}")
string(REPLACE "%SCRIPT%" "${script}" page "${page}")
string(HEX "${page}" page)
string(REGEX REPLACE "(..)" "0x\\1,\n" page "${page}")
file(CONFIGURE OUTPUT generated/report_page.inc CONTENT "${page}")
set_source_files_properties(report.c PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/generated)
