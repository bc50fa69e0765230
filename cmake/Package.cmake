# What is installed beside the two programs, and the Debian package: `cpack` in the build directory.

# The man page and the completions come from the command table, by way of the client.
function(install_from_client kind name destination)
  set(file "${PROJECT_BINARY_DIR}/generated/${name}")
  add_custom_command(
    OUTPUT "${file}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${PROJECT_BINARY_DIR}/generated"
    COMMAND buildtally completions ${kind} > "${file}"
    DEPENDS buildtally
    VERBATIM)
  add_custom_target(completions_${kind} ALL DEPENDS "${file}")
  install(FILES "${file}" DESTINATION "${destination}")
endfunction()

# `cmake --install --prefix` and CPack choose the prefix late, so what depends on it is settled then.
install(CODE "
  set(bindir \"${CMAKE_INSTALL_BINDIR}\")
  get_filename_component(prefix \"\${CMAKE_INSTALL_PREFIX}\" ABSOLUTE)
  cmake_path(ABSOLUTE_PATH bindir BASE_DIRECTORY \"\${prefix}\")
  configure_file(\"${PROJECT_SOURCE_DIR}/packaging/buildtally.service.in\"
                 \"${PROJECT_BINARY_DIR}/generated/buildtally.service\" @ONLY)
  set(zsh_functions site-functions)
  if(prefix STREQUAL /usr AND EXISTS /etc/debian_version)
    set(zsh_functions vendor-completions)
  endif()")
# Unlike lib/systemd/user, this is searched under ~/.local too.
install(FILES "${PROJECT_BINARY_DIR}/generated/buildtally.service" DESTINATION "${CMAKE_INSTALL_DATADIR}/systemd/user")

if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  install_from_client(man buildtally.1 "${CMAKE_INSTALL_MANDIR}/man1")
  install_from_client(bash buildtally "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
  install_from_client(zsh _buildtally "${CMAKE_INSTALL_DATADIR}/zsh/\${zsh_functions}")
  install_from_client(fish buildtally.fish "${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d")
endif()

# Hints name the module by its place beside the programs, so the build tree has it there too.
file(REMOVE "${PROJECT_BINARY_DIR}/share/buildtally") # An older build tree has a file of that name.
configure_file(packaging/buildtally.cmake share/buildtally/buildtally.cmake COPYONLY)
install(FILES packaging/buildtally.cmake schema/clickhouse.sql DESTINATION "${CMAKE_INSTALL_DATADIR}/buildtally"
        COMPONENT data)

# A GCC plugin fits one compiler only, so the client builds it from this source on the user's machine.
file(GLOB plugin_files CONFIGURE_DEPENDS plugin/*.cc plugin/*.h)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/plugin" "${PROJECT_BINARY_DIR}/share/buildtally/plugin" SYMBOLIC)
install(FILES ${plugin_files} DESTINATION "${CMAKE_INSTALL_DATADIR}/buildtally/plugin" COMPONENT data)

file(READ LICENSE licence)
file(WRITE "${PROJECT_BINARY_DIR}/generated/copyright" "${licence}
buildtallyd contains the demangler of the LLVM Project, which is under the Apache License 2.0
with LLVM Exceptions: https://llvm.org/LICENSE.txt
")
install(FILES "${PROJECT_BINARY_DIR}/generated/copyright" DESTINATION "${CMAKE_INSTALL_DOCDIR}")
# The manual, and the files that it links to.
install(FILES LICENSE README.md CHANGELOG.md CONTRIBUTING.md DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(DIRECTORY docs schema packaging DESTINATION "${CMAKE_INSTALL_DOCDIR}" FILES_MATCHING
        REGEX "\\.(md|png|cmake)$|schema/[^/]*\\.sql$" PATTERN statements EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}")
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The buildtally project")
set(CPACK_PACKAGE_DESCRIPTION_FILE "${PROJECT_SOURCE_DIR}/packaging/description.txt")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "git, ninja-build")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clang-19, gcc-12-plugin-dev, sqlite3")
include(CPack)
