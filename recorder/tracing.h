/* The options that make a compiler write a trace and a depfile. They are added below any cache, so no hash
 * changes, and as late as can be, so that the object does not record them. */
#pragma once

#include "call.h"
#include "step.h"

/* Each returns the options to add, which may be none. */
struct strings tracing_for_clang_driver(const struct step *step, const struct call *call);
struct strings tracing_for_clang_frontend(const struct step *step, const struct call *call);
struct strings tracing_for_gcc_frontend(const struct step *step, const struct call *call);
