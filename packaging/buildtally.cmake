# Turns on what buildtally reads, with no edit to the project:
#
#   cmake -B build -DCMAKE_PROJECT_INCLUDE=PREFIX/share/buildtally/buildtally.cmake
#
# -DBUILDTALLY_GRANULARITY=50  keeps spans down to 50 microseconds, instead of 500.
# -DBUILDTALLY_LINKS=OFF       leaves links alone. Otherwise each target that lld links is traced.
#
# With GCC it loads the plugin that `buildtally gcc-plugin` builds.
#
# CMake includes this file after every project() call, so all but the first do nothing.
include_guard(GLOBAL)
if(CMAKE_VERSION VERSION_LESS 3.19)
  message(FATAL_ERROR "buildtally: this module needs CMake 3.19; pass -DCMAKE_CXX_FLAGS=-ftime-trace instead")
endif()
cmake_policy(PUSH)
cmake_policy(VERSION 3.19)

set(BUILDTALLY_GRANULARITY "" CACHE STRING "The shortest span that a trace keeps, in microseconds")
option(BUILDTALLY_LINKS "Trace the links that lld does" ON)
if(NOT BUILDTALLY_GRANULARITY MATCHES "^[0-9]*$")
  message(FATAL_ERROR "buildtally: BUILDTALLY_GRANULARITY is '${BUILDTALLY_GRANULARITY}', not a whole number")
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON CACHE BOOL "Write compile_commands.json" FORCE)

# The program that was installed with this file comes first.
find_program(BUILDTALLY_PROGRAM buildtally HINTS "${CMAKE_CURRENT_LIST_DIR}/../../bin" NO_CMAKE_FIND_ROOT_PATH
             DOC "The buildtally program, which builds the plugin for GCC")
mark_as_advanced(BUILDTALLY_PROGRAM)

# C and C++ usually lack the plugin for one reason, which is told once.
function(_buildtally_warn_of_no_plugin reason)
  get_property(has_warned GLOBAL PROPERTY _buildtally_warned_of_no_plugin)
  set_property(GLOBAL PROPERTY _buildtally_warned_of_no_plugin ON)
  if(NOT has_warned)
    string(REGEX REPLACE "^buildtally: " "" reason "${reason}")
    message(WARNING "buildtally: GCC will write no traces until this is put right and CMake runs again: ${reason}")
  endif()
endfunction()

# The result is empty where there is no plugin.
function(_buildtally_gcc_flags language result)
  set(${result} "" PARENT_SCOPE)
  if(NOT BUILDTALLY_PROGRAM)
    _buildtally_warn_of_no_plugin("there is no buildtally on PATH; set BUILDTALLY_PROGRAM")
    return()
  endif()
  # With CXX='ccache g++', CMake takes the launcher for the compiler and the compiler for its argument.
  set(compiler "${CMAKE_${language}_COMPILER}")
  if(CMAKE_${language}_COMPILER_ARG1 MATCHES "^ *([^ -][^ ]*)")
    set(compiler "${CMAKE_MATCH_1}")
  endif()
  execute_process(COMMAND "${BUILDTALLY_PROGRAM}" gcc-plugin "${compiler}" RESULT_VARIABLE status
                  OUTPUT_VARIABLE plugin ERROR_VARIABLE reason OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT status EQUAL 0)
    if(NOT reason)
      set(reason "cannot run '${BUILDTALLY_PROGRAM}': ${status}")
    endif()
    _buildtally_warn_of_no_plugin("${reason}")
    return()
  endif()
  # GCC fails on a plugin that is missing, so an emptied cache must configure again, as must an upgrade.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
               "${plugin}" "${BUILDTALLY_PROGRAM}" "${CMAKE_${language}_COMPILER}")
  set(flags "-fplugin=${plugin}")
  if(NOT plugin MATCHES "^[-+./0-9A-Z_a-z]*$")
    string(REPLACE "'" "'\\''" flags "${flags}")
    string(REPLACE "$" "$$" flags "'${flags}'")
  endif()
  # `buildtally run` learns from the command line where the trace is.
  string(APPEND flags " -fplugin-arg-buildtally-trace=<OBJECT>.json")
  if(NOT BUILDTALLY_GRANULARITY STREQUAL "")
    string(APPEND flags " -fplugin-arg-buildtally-granularity=${BUILDTALLY_GRANULARITY}")
  endif()
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()

# ccache gives up on plain -ftime-trace, and accepts either form here. The result is empty for a compiler that
# cannot trace.
function(_buildtally_clang_flags language result)
  set(id "${CMAKE_${language}_COMPILER_ID}")
  set(version "${CMAKE_${language}_COMPILER_VERSION}")
  set(${result} "" PARENT_SCOPE)
  if(NOT (id STREQUAL "Clang" AND version VERSION_GREATER_EQUAL 10) AND
     NOT (id STREQUAL "AppleClang" AND version VERSION_GREATER_EQUAL 12))
    return()
  endif()
  set(prefix "")
  if(CMAKE_${language}_COMPILER_FRONTEND_VARIANT STREQUAL "MSVC")
    set(prefix "/clang:")
  endif()
  set(flags "-Xclang -ftime-trace")
  if(version VERSION_GREATER_EQUAL 16 OR (id STREQUAL "AppleClang" AND version VERSION_GREATER_EQUAL 15))
    set(flags "${prefix}-ftime-trace=<OBJECT>.json")
  endif()
  if(NOT BUILDTALLY_GRANULARITY STREQUAL "")
    string(APPEND flags " -Xclang -ftime-trace-granularity=${BUILDTALLY_GRANULARITY}")
  endif()
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()

# clang 17 to 21 compile a module interface in two jobs, which both write the file that -ftime-trace=FILE names.
function(_buildtally_has_two_module_jobs language result)
  set(version "${CMAKE_CXX_COMPILER_VERSION}")
  set(${result} OFF PARENT_SCOPE)
  if(language STREQUAL "CXX" AND CMAKE_VERSION VERSION_GREATER_EQUAL 3.28 AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND
     version VERSION_GREATER_EQUAL 17 AND version VERSION_LESS 22)
    set(${result} ON PARENT_SCOPE)
  endif()
endfunction()

# Only the compile rule knows each object's name. It also keeps the flag out of configure checks.
function(_buildtally_traced_rule language result)
  set(rule "${CMAKE_${language}_COMPILE_OBJECT}")
  if(CMAKE_${language}_COMPILER_ID STREQUAL "GNU")
    _buildtally_gcc_flags(${language} flags)
  else()
    _buildtally_clang_flags(${language} flags)
    if(NOT flags)
      message(WARNING "buildtally: the ${language} compiler is ${CMAKE_${language}_COMPILER_ID} "
                      "${CMAKE_${language}_COMPILER_VERSION}, and traces need GCC, or clang 10 or later; configure a "
                      "new build directory with -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++")
    endif()
  endif()
  if(flags AND NOT rule MATCHES "-ftime-trace|-fplugin=.*/buildtally\\.so")
    _buildtally_has_two_module_jobs(${language} has_two_jobs)
    if(has_two_jobs) # So that the option of a module interface comes later, and wins.
      string(REPLACE "<FLAGS>" "${flags} <FLAGS>" rule "${rule}")
    else()
      string(REPLACE "<FLAGS>" "<FLAGS> ${flags}" rule "${rule}")
    endif()
  endif()
  set(${result} "${rule}" PARENT_SCOPE)
endfunction()

# Called as CMake finishes loading a language, which enable_language() may do long after project().
macro(_buildtally_language_loaded variable access)
  if("${access}" STREQUAL "MODIFIED_ACCESS")
    string(REGEX REPLACE "^CMAKE_(.*)_INFORMATION_LOADED$" "\\1" _buildtally_language "${variable}")
    _buildtally_traced_rule(${_buildtally_language} CMAKE_${_buildtally_language}_COMPILE_OBJECT)
  endif()
endmacro()

foreach(_buildtally_language C CXX OBJC OBJCXX)
  if(CMAKE_${_buildtally_language}_INFORMATION_LOADED)
    _buildtally_traced_rule(${_buildtally_language} CMAKE_${_buildtally_language}_COMPILE_OBJECT)
  endif()
  variable_watch(CMAKE_${_buildtally_language}_INFORMATION_LOADED _buildtally_language_loaded)
endforeach()

# Whether the compiler runs lld when it is given `choice`, a flag or "default". Each is asked once.
function(_buildtally_is_lld compiler choice result)
  get_property(banner GLOBAL PROPERTY "_buildtally_linker ${compiler} ${choice}")
  if(NOT banner)
    string(REGEX REPLACE "^default$" "" flag "${choice}")
    execute_process(COMMAND "${compiler}" ${flag} -Wl,--version OUTPUT_VARIABLE banner ERROR_QUIET)
    set_property(GLOBAL PROPERTY "_buildtally_linker ${compiler} ${choice}" "asked: ${banner}")
  endif()
  set(${result} OFF PARENT_SCOPE)
  if(banner MATCHES "LLD (1[1-9]|[2-9][0-9])\\.")
    set(${result} ON PARENT_SCOPE)
  endif()
endfunction()

# Every way in which the target may choose its linker. What a generator expression chooses is not known yet, so
# then the default is one of them.
function(_buildtally_linker_choices target language kind result)
  get_target_property(directory ${target} SOURCE_DIR)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  set(options "")
  foreach(variable CMAKE_${language}_FLAGS CMAKE_${kind}_LINKER_FLAGS CMAKE_${kind}_LINKER_FLAGS_${type})
    get_directory_property(value DIRECTORY "${directory}" DEFINITION ${variable})
    list(APPEND options "${value}")
  endforeach()
  foreach(property LINK_OPTIONS LINK_FLAGS LINK_LIBRARIES)
    get_property(value TARGET ${target} PROPERTY ${property})
    list(APPEND options "${value}")
  endforeach()
  get_property(linker_type TARGET ${target} PROPERTY LINKER_TYPE)
  if(linker_type AND CMAKE_VERSION VERSION_GREATER_EQUAL 3.29)
    list(APPEND options "${CMAKE_${language}_USING_LINKER_${linker_type}}")
  endif()
  string(REGEX MATCHALL "(-fuse-ld|--ld-path)=[^ ;>\"]+" choices "${options}")
  if(NOT choices OR options MATCHES "\\$<[^;]*(-fuse-ld|--ld-path)=")
    list(APPEND choices default)
  endif()
  set(${result} "${choices}" PARENT_SCOPE)
endfunction()

function(_buildtally_trace_link target language)
  get_target_property(type ${target} TYPE)
  if(NOT type MATCHES "^(EXE|SHARED|MODULE)")
    return()
  endif()
  _buildtally_linker_choices(${target} ${language} ${CMAKE_MATCH_1} choices)
  foreach(choice IN LISTS choices)
    _buildtally_is_lld("${CMAKE_${language}_COMPILER}" "${choice}" is_lld)
    if(NOT is_lld)
      return()
    endif()
  endforeach()
  set_property(TARGET ${target} APPEND PROPERTY LINK_OPTIONS "LINKER:--time-trace")
  if(NOT BUILDTALLY_GRANULARITY STREQUAL "")
    set_property(TARGET ${target} APPEND PROPERTY LINK_OPTIONS
                 "LINKER:--time-trace-granularity=${BUILDTALLY_GRANULARITY}")
  endif()
endfunction()

# With the plain flag, each job has a trace of its own. ccache passes over module interfaces in any case.
function(_buildtally_trace_modules target)
  get_property(sets TARGET ${target} PROPERTY CXX_MODULE_SETS)
  get_target_property(directory ${target} SOURCE_DIR)
  foreach(set IN LISTS sets)
    get_property(sources TARGET ${target} PROPERTY CXX_MODULE_SET_${set})
    list(FILTER sources EXCLUDE REGEX "\\$<")
    foreach(source IN LISTS sources)
      get_filename_component(source "${source}" ABSOLUTE BASE_DIR "${directory}")
      set_property(SOURCE "${source}" TARGET_DIRECTORY ${target} APPEND PROPERTY COMPILE_OPTIONS -ftime-trace)
    endforeach()
  endforeach()
endfunction()

# This waits until the project has set up every target: any linker but lld rejects the flag for links.
function(_buildtally_trace_targets)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  set(language C)
  if("CXX" IN_LIST languages)
    set(language CXX)
  endif()
  _buildtally_has_two_module_jobs(${language} has_two_jobs)
  set(directories "${CMAKE_CURRENT_SOURCE_DIR}")
  while(directories AND CMAKE_${language}_COMPILER)
    list(POP_FRONT directories directory)
    get_directory_property(children DIRECTORY "${directory}" SUBDIRECTORIES)
    get_directory_property(targets DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
    list(APPEND directories ${children})
    foreach(target IN LISTS targets)
      if(BUILDTALLY_LINKS)
        _buildtally_trace_link(${target} ${language})
      endif()
      if(has_two_jobs)
        _buildtally_trace_modules(${target})
      endif()
    endforeach()
  endwhile()
endfunction()

cmake_language(DEFER CALL _buildtally_trace_targets)
cmake_policy(POP)
