#include "program.h"

#include "buildtally/file.h"

#include <limits.h>

static void cut_suffix(char *name, const char *suffix)
{
    if (text_ends(name, suffix))
        name[strlen(name) - strlen(suffix)] = '\0';
}

/* "gcc" for x86_64-w64-mingw32-gcc-12-posix. */
static const char *bare_name(char *name)
{
    cut_suffix(name, ".real");
    cut_suffix(name, "-posix");
    cut_suffix(name, "-win32");
    size_t length = strlen(name);
    while (length && strchr("0123456789.", name[length - 1]))
        length--;
    name[length - (length && name[length - 1] == '-')] = '\0';
    const char *dash = strrchr(name, '-');
    return dash ? dash + 1 : name;
}

enum program program_of(const char *path)
{
    const char *base = path_base(path);
    if (text_is_any(base, ANY_OF("cc1", "cc1plus")))
        return PROGRAM_GCC_FRONTEND;
    if (text_is_any(base, ANY_OF("ccache", "sccache")))
        return PROGRAM_CACHE;
    if (text_is_any(base, ANY_OF("distcc", "icecc")))
        return PROGRAM_DISTRIBUTOR;
    char name[NAME_MAX + 1] = "";
    memcpy(name, base, strnlen(base, NAME_MAX));
    const char *bare = bare_name(name);
    if (text_is_any(bare, ANY_OF("clang", "clang++")) || text_ends(name, "clang-cl"))
        return PROGRAM_CLANG;
    return text_is_any(bare, ANY_OF("gcc", "g++", "cc", "c++")) ? PROGRAM_GCC : PROGRAM_OTHER;
}
