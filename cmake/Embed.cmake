# embed_files(TARGET NAME FILE...) compiles the files, joined and ended with a NUL, into
# `const char embedded_NAME[]`, which "embedded_NAME.h" declares.
function(embed_files target name)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/generated")
  set(bytes "")
  foreach(file IN LISTS ARGN)
    file(READ "${file}" hex HEX)
    string(APPEND bytes "${hex}")
  endforeach()
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  file(CONFIGURE OUTPUT "${folder}/embedded_${name}.h" CONTENT "#pragma once\nextern const char embedded_@name@[];\n" @ONLY)
  file(CONFIGURE OUTPUT "${folder}/embedded_${name}.c"
       CONTENT "#include \"embedded_@name@.h\"\nconst char embedded_@name@[] = \"@bytes@\";\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  target_sources(${target} PRIVATE "${folder}/embedded_${name}.c")
  target_include_directories(${target} PRIVATE "${folder}")
endfunction()

# Each statement in the files follows a line `-- name: NAME`. "statement_names.h" gets SQL_NAME for each,
# in the order in which `embedded_statements` holds them.
function(embed_statements target)
  set(names "")
  foreach(file IN LISTS ARGN)
    file(STRINGS "${file}" markers REGEX "^-- name: ")
    foreach(marker IN LISTS markers)
      string(REPLACE "-- name: " "" name "${marker}")
      string(TOUPPER "${name}" name)
      string(APPEND names "    SQL_${name},\n")
    endforeach()
  endforeach()
  file(CONFIGURE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/generated/statement_names.h"
       CONTENT "#pragma once\nenum statement {\n@names@    SQL_COUNT\n};\n" @ONLY)
  embed_files(${target} statements ${ARGN})
endfunction()
