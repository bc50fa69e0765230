/* Questions about a compiler, each of which is asked once in a run. Their time is not billed to the step. */
#pragma once

#include "step.h"

enum trace_option {
    TRACE_OPTION_NONE,
    TRACE_OPTION_PLAIN,     /* -ftime-trace, which writes beside the object. */
    TRACE_OPTION_WITH_PATH, /* -ftime-trace=FILE, from clang 16 on. */
};

/* Of the clang that this process is. A version number would not tell, as vendors have their own. */
enum trace_option probe_clang(const struct step *step);
/* The path of the plugin for this GCC driver. NULL if there is none, and then the step has been told why. */
const char *probe_gcc_plugin(const struct step *step, const char *driver);
