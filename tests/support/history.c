#include "support/history.h"

void history_write_project(void)
{
    write_text("CMakeLists.txt", "cmake_minimum_required(VERSION 3.22)\nproject(p CXX)\nfile(GLOB all "
                                 "CONFIGURE_DEPENDS src/*.cpp)\nadd_library(p OBJECT ${all})\n");
    write_text(".gitignore", "/build\n");
    write_text("src/shared.h", "#pragma once\n");
    write_text("src/a.cpp", "#include \"shared.h\"\nint a() { return 1; }\n");
    write_text("src/b.cpp", "#include \"shared.h\"\nint b() { return 2; }\n");
}

void history_commit_project(void)
{
    history_write_project();
    shell("git init -q -b main && git add -A && git commit -qm first");
}

void history_build_first_commit(void)
{
    history_commit_project();
    /* The question waits for the daemon, which must hash the files before the test edits them. */
    shell("buildtally watch build && " CMAKE_WITHOUT_PROBES
          " -G Ninja -B build && ninja -C build && buildtally log");
}
