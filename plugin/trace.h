/* The trace file, in the format of clang's -ftime-trace. A span is written after those inside it. */
#pragma once

#include "gcc.h"

namespace buildtally
{

/* `diff` takes a change of `count` as proof of other work, so it must never come from a clock or a sample. */
struct total {
    int64_t ns;
    int64_t count;
};

/* Shorter spans are left out. */
extern int64_t trace_granularity_ns;

/* `detail` may be null. */
void trace_span(const char *name, const char *detail, int64_t start_ns, int64_t end_ns);
/* The span that names the main file. */
void trace_front_end(const char *main_file, int64_t end_ns);
void trace_total(const char *name, total sum);

/* Neither touches a file that holds anything but a trace. Neither reports a failure: build tools take
 * output from a compiler for a problem with the code, and caches replay it. */
void trace_save(const char *path, const char *gcc_release, int64_t began_us);
void trace_remove(const char *path);

} // namespace buildtally
