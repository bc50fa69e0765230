# The library that `run` preloads into every process of a build. Those programs have no sanitizer's runtime, or one
# of their own, so it is built without, from its own copies of the code that it shares.
set(folder "${PROJECT_BINARY_DIR}/lib/buildtally/recorder")
cmake_path(SET destination NORMALIZE "${CMAKE_INSTALL_BINDIR}/../lib/buildtally/recorder")
set(file libbuildtally-recorder.so)

# `try` preloads this one into GCC. Without a folder of its own, CPack takes it for a public library and runs ldconfig.
add_library(overlay MODULE overlay/overlay.c)
target_include_directories(overlay PRIVATE ../include)
target_compile_definitions(overlay PRIVATE _GNU_SOURCE)
target_compile_options(overlay PRIVATE -fno-sanitize=all -U_FORTIFY_SOURCE -U_FILE_OFFSET_BITS -U_TIME_BITS)
target_link_options(overlay PRIVATE -fno-sanitize=all)
set_target_properties(overlay PROPERTIES OUTPUT_NAME buildtally-overlay LIBRARY_OUTPUT_DIRECTORY "${folder}/../overlay")
cmake_path(GET destination PARENT_PATH libraries)
install(TARGETS overlay DESTINATION "${libraries}/overlay")

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(ppc|powerpc)")
  message(WARNING "PowerPC starts programs in a way of its own, so `buildtally run` will not turn tracing on")
  add_custom_target(recorder)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
set(shared common/error.c common/file.c common/format.c common/memory.c common/path.c common/shared_table.c
    common/spawn.c common/text.c daemon/formats/command/compiler_options.c daemon/formats/command/response_file.c
    daemon/model/language.c)
list(TRANSFORM shared PREPEND "${PROJECT_SOURCE_DIR}/")
add_library(recorder MODULE ${sources} ${shared})
target_include_directories(recorder PRIVATE ../include ../daemon)
target_compile_definitions(recorder PRIVATE _GNU_SOURCE)
target_compile_options(recorder PRIVATE -fno-sanitize=all -ffunction-sections -fdata-sections)
# Most processes only load it, and each segment costs them a mapping.
target_link_options(recorder PRIVATE -fno-sanitize=all LINKER:--gc-sections,-z,defs,-z,noseparate-code)
target_link_libraries(recorder PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(recorder PROPERTIES OUTPUT_NAME buildtally-recorder LIBRARY_OUTPUT_DIRECTORY "${folder}"
                      C_VISIBILITY_PRESET hidden)
install(TARGETS recorder DESTINATION "${destination}")

# The loader warns of a library of the wrong word size, so LD_PRELOAD names the folder $LIB, which depends on the
# program and on who built its loader. 32-bit programs find an empty library there.
function(link_from_folders target)
  foreach(name IN LISTS ARGN)
    file(MAKE_DIRECTORY "${folder}/${name}")
    file(RELATIVE_PATH way "${folder}/${name}" "${folder}/${target}")
    file(CREATE_LINK "${way}" "${folder}/${name}/${file}" SYMBOLIC)
  endforeach()
endfunction()

set(native_folders lib64 "lib/${CMAKE_LIBRARY_ARCHITECTURE}" lib)
set(empty_folders lib32 lib/i386-linux-gnu)
if(EXISTS /usr/lib64/libc.so.6 AND NOT IS_SYMLINK /usr/lib64)
  list(APPEND empty_folders lib)
endif()
link_from_folders(${file} ${native_folders})
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  execute_process(COMMAND "${CMAKE_C_COMPILER}" -m32 -shared -nostdlib -s -x c /dev/null -o "${folder}/empty32.so"
                  RESULT_VARIABLE failure OUTPUT_QUIET ERROR_QUIET)
  if(NOT failure)
    link_from_folders(empty32.so ${empty_folders})
  endif()
endif()
install(DIRECTORY "${folder}/" DESTINATION "${destination}" REGEX "/recorder/${file}$" EXCLUDE)
