# All of the daemon but main(), so that tests can link it.
file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM engine_sources "${CMAKE_CURRENT_SOURCE_DIR}/main.c")
add_library(engine STATIC ${engine_sources})
target_include_directories(engine PUBLIC .)
# The static C++ runtime has the one demangler whose output can be capped.
target_link_libraries(engine PUBLIC common PkgConfig::LIBUV PkgConfig::SQLITE PkgConfig::ZSTD Threads::Threads supc++ m)

set(schema "${PROJECT_SOURCE_DIR}/schema")
file(GLOB statements CONFIGURE_DEPENDS "${schema}/statements/*.sql")
embed_statements(engine ${statements})
embed_files(engine schema_1 "${schema}/1.sql")
embed_files(engine schema_2 "${schema}/2.sql")
embed_files(engine views "${schema}/views.sql")
embed_files(engine session "${schema}/session.sql")

# The report's page. Its scripts share one scope, and main.js starts them.
set(page "${PROJECT_SOURCE_DIR}/page")
file(GLOB page_styles CONFIGURE_DEPENDS "${page}/style/*.css")
file(GLOB page_scripts CONFIGURE_DEPENDS "${page}/script/*.js")
embed_files(engine page_markup "${page}/page.html")
embed_files(engine page_style ${page_styles})
embed_files(engine page_script ${page_scripts} "${page}/main.js")

add_executable(buildtallyd main.c)
target_link_libraries(buildtallyd PRIVATE engine)
install(TARGETS buildtallyd)
