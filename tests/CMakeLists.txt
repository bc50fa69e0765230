pkg_check_modules(CHECK IMPORTED_TARGET check)
if(NOT CHECK_FOUND)
  message(WARNING "Check is not installed, so the tests are left out")
  return()
endif()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_compile_definitions(test_support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}" BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
target_link_libraries(test_support PUBLIC common PkgConfig::CHECK)
# Check's macros convert between integer types and pass spare arguments to their formats.
target_compile_options(test_support PUBLIC -Wno-conversion -Wno-pedantic -Wno-format-extra-args)

# Each file is one program. CTest asks it for its tests, and runs each by itself so that it can report a skip.
set(registrations "include(\"${CMAKE_CURRENT_SOURCE_DIR}/Register.cmake\")\n")
foreach(kind unit e2e)
  file(GLOB test_sources CONFIGURE_DEPENDS ${kind}/*.c)
  foreach(source IN LISTS test_sources)
    get_filename_component(name "${source}" NAME_WE)
    add_executable(${kind}_${name} "${source}")
    # The two programs know nothing of each other, and may use the same names.
    if(name MATCHES "^client_")
      target_link_libraries(${kind}_${name} PRIVATE test_support client)
      add_dependencies(${kind}_${name} buildtally)
    else()
      target_link_libraries(${kind}_${name} PRIVATE test_support server)
    endif()
    if(kind STREQUAL e2e)
      add_dependencies(${kind}_${name} buildtally buildtallyd)
    endif()
    set_target_properties(${kind}_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    string(APPEND registrations "register_tests(\"${CMAKE_CURRENT_BINARY_DIR}/${kind}_${name}\" ${kind})\n")
  endforeach()
endforeach()
file(GENERATE OUTPUT registrations.cmake CONTENT "${registrations}")
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${CMAKE_CURRENT_BINARY_DIR}/registrations.cmake")

add_subdirectory(fuzz)

# The report's page in Chromium and Firefox, and the exports in speedscope. scripts/setup installs what these need.
file(GLOB browser_tests CONFIGURE_DEPENDS browser/*.test.mjs)
foreach(source IN LISTS browser_tests)
  get_filename_component(name "${source}" NAME_WE)
  add_test(NAME browser_${name} COMMAND node "${source}")
  set_tests_properties(browser_${name} PROPERTIES LABELS browser TIMEOUT 600
                       ENVIRONMENT "BUILDTALLY_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
endforeach()
