/* Running a GCC: to ask where its parts are, to compile the plugin, and to see that it loads it. */
#pragma once

#include "buildtally/error.h"
#include "buildtally/text.h"

struct gcc {
    const char *driver;  /* As the user named it. */
    const char *proper;  /* cc1plus, or cc1 where C++ is not installed. */
    const char *headers; /* The directory that holds gcc-plugin.h. */
};

/* Fails unless `driver` is a GCC that has its plugin headers. */
bool gcc_inspect(struct gcc *gcc, const char *driver, struct arena *arena, struct error *err);
/* Makes `plugin` from the .cc files among `sources`, and checks it. Leaves other files beside it. */
bool gcc_build_plugin(const struct gcc *gcc, const struct strings *sources, const char *plugin,
                      struct arena *arena, struct error *err);
