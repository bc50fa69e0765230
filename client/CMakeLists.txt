# All of the client but main(), so that tests can link it.
file(GLOB_RECURSE client_sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM client_sources "${CMAKE_CURRENT_SOURCE_DIR}/main.c")
add_library(client STATIC ${client_sources})
target_include_directories(client PUBLIC .)
target_link_libraries(client PUBLIC common Threads::Threads ${CMAKE_DL_LIBS})

add_executable(buildtally main.c)
target_link_libraries(buildtally PRIVATE client)
add_dependencies(buildtally recorder overlay)
install(TARGETS buildtally)
