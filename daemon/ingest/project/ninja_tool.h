/* Asking ninja about each manifest, with the tools that are safe beside a running build. */
#pragma once

#include "buildtally/environment.h"
#include "buildtally/error.h"
#include "buildtally/text.h"

/* It may change `output`, and returns false with an error to stop. */
typedef bool (*ninja_output_visitor)(void *context, struct buffer *output, struct error *err);

/* `option` may be NULL. `written_us` becomes the newest manifest's time. Fails with ERROR_MISSING where there
 * is no manifest. */
bool ninja_tool_run(const char *directory, struct environment environment, const char *tool,
                    const char *option, ninja_output_visitor visit, void *context, int64_t *written_us,
                    struct error *err);
