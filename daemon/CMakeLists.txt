# add_folder(NAME LIBRARY...) makes a library of a folder. It sees only its own headers and those of the libraries
# that it names, through a directory of links, so a wrong dependency does not compile.
function(add_folder name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
  set(links "${CMAKE_CURRENT_BINARY_DIR}/include/${name}")
  file(MAKE_DIRECTORY "${links}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/${name}" "${links}/${name}" SYMBOLIC)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC "${links}")
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

add_folder(base common)
add_folder(os base)
add_folder(model base)
add_folder(formats model)
add_folder(store model)
add_folder(analysis model)
add_folder(ingest os formats store)
add_folder(commands ingest analysis)
add_folder(server commands)

target_link_libraries(base PRIVATE PkgConfig::ZSTD Threads::Threads)
# The static C++ runtime has the one demangler whose output can be capped.
target_link_libraries(model PRIVATE m supc++)
target_link_libraries(store PRIVATE PkgConfig::SQLITE)
target_link_libraries(analysis PRIVATE m)
target_link_libraries(commands PRIVATE PkgConfig::ZLIB)
target_link_libraries(os PUBLIC PkgConfig::LIBUV)

set(schema "${PROJECT_SOURCE_DIR}/schema")
file(GLOB statements CONFIGURE_DEPENDS "${schema}/statements/*.sql")
embed_statements(store ${statements})
embed_files(store schema_1 "${schema}/1.sql")
embed_files(store schema_2 "${schema}/2.sql")
embed_files(store views "${schema}/views.sql")
embed_files(store session "${schema}/session.sql")

# The report's page. Its scripts share one scope, and main.js starts them.
set(page "${PROJECT_SOURCE_DIR}/page")
file(GLOB page_styles CONFIGURE_DEPENDS "${page}/style/*.css")
file(GLOB page_scripts CONFIGURE_DEPENDS "${page}/script/*.js")
embed_files(commands page_markup "${page}/page.html")
embed_files(commands page_style ${page_styles})
embed_files(commands page_script ${page_scripts} "${page}/main.js")

add_executable(buildtallyd main.c)
target_link_libraries(buildtallyd PRIVATE server)
install(TARGETS buildtallyd)
