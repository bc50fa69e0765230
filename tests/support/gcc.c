#include "support/gcc.h"

void use_gcc_plugin(void)
{
    const char *plugin = shell("BUILDTALLY_HOME='" BIN_DIR "/../tests/home' buildtally gcc-plugin g++-12");
    shell("entry=$(dirname '%s') && to=$BUILDTALLY_HOME/cache/gcc-plugin/${entry##*/} && umask 77 && "
          "mkdir -p \"$to\" && cp \"$entry/buildtally.so\" \"$to\"",
          plugin);
    ck_assert_int_eq(setenv("PLUGIN", arena_format(&scratch, "-fplugin=%s", plugin), true), 0);
}
