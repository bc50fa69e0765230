#include "support/project.h"

#include "buildtally/file.h"

void project_set_flags(const char *directory, const char *flags)
{
    write_text(
        path_join(&scratch, directory, "build/build.ninja"),
        arena_format(&scratch,
                     "rule cxx\n  command = clang++-19 -ftime-trace -ftime-trace-granularity=0 %s -MD -MF "
                     "$out.d -c $in -o $out\n"
                     "  depfile = $out.d\n  deps = gcc\nbuild a.o: cxx ../a.cpp\nbuild b.o: cxx ../b.cpp\n",
                     flags));
}

void project_create(const char *directory, const char *flags)
{
    write_text(path_join(&scratch, directory, "h.h"), "#pragma once\nint h();\n");
    write_text(path_join(&scratch, directory, "a.cpp"), "#include \"h.h\"\nint a() { return h(); }\n");
    write_text(path_join(&scratch, directory, "b.cpp"), "#include \"h.h\"\nint b() { return h(); }\n");
    write_text(path_join(&scratch, directory, ".gitignore"), "build\n");
    project_set_flags(directory, flags);
    shell("cd '%s' && git init -q -b main && git add -A && git commit -qm one", directory);
}

void project_build(const char *directory)
{
    shell("buildtally run -- ninja -C '%s/build'", directory);
}
