# The target `llvm_demangler`: LLVM's static demangler, which reads the manglings that clang 18 and later added.
# The newest that is installed is taken; -DLLVM_DEMANGLE_LIBRARY=FILE names another.
set(llvm_directories "")
foreach(version RANGE 18 30)
  list(PREPEND llvm_directories /usr/lib/llvm-${version}/lib /usr/lib64/llvm${version}/lib64)
endforeach()
find_library(LLVM_DEMANGLE_LIBRARY libLLVMDemangle.a HINTS ${llvm_directories})
if(NOT LLVM_DEMANGLE_LIBRARY)
  message(FATAL_ERROR "libLLVMDemangle.a of LLVM 18 or later was not found. On Debian, install llvm-19-dev.")
endif()

# It has no limit on its output. A copy that grows its output through a function of ours can be stopped.
set(capped "${PROJECT_BINARY_DIR}/generated/libLLVMDemangle.a")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/generated")
execute_process(
  COMMAND "${CMAKE_OBJCOPY}" --redefine-sym realloc=llvm_demangler_realloc "${LLVM_DEMANGLE_LIBRARY}" "${capped}"
  COMMAND_ERROR_IS_FATAL ANY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${LLVM_DEMANGLE_LIBRARY}")

add_library(llvm_demangler STATIC IMPORTED)
set_target_properties(llvm_demangler PROPERTIES IMPORTED_LOCATION "${capped}" INTERFACE_LINK_LIBRARIES supc++)
