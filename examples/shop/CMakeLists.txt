# A small C++ project for scripts/demo to measure: a library and a program that uses it.
cmake_minimum_required(VERSION 3.22)
project(shop LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
add_compile_options(-O2)

add_library(shop src/catalog.cpp src/events.cpp src/inventory.cpp src/money.cpp src/order.cpp src/report.cpp)
target_include_directories(shop PUBLIC include)

add_executable(till cli/commands.cpp cli/main.cpp)
target_link_libraries(till PRIVATE shop)
