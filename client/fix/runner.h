/* Running one program at a time in the scratch directory, until a signal or the time limit stops the work. */
#pragma once

#include "trial/scratch.h"

struct runner {
    struct scratch scratch;
    int64_t deadline_us; /* On the steady clock; 0 for none. */
    bool is_interrupted, is_out_of_time;
};

struct program {
    const char *const *words;
    const char *directory;
    const char *activity; /* For the progress line, which follows ninja's count; NULL for none. */
    bool may_write_anywhere;
    bool hides_errors; /* Its stderr is left out of the output. */
};

struct program_result {
    bool succeeded;
    char *output; /* In the scratch arena. */
    int64_t cpu_us, wall_us;
};

/* Whether a signal has come or the time is up. */
bool runner_is_stopped(struct runner *runner);
/* Why it has been found to be stopped, or NULL. */
const char *runner_stop_reason(const struct runner *runner);
/* A program that fails is a normal result. This fails with ERROR_CANCELLED once the work is stopped. */
bool runner_run(struct runner *runner, struct program program, struct program_result *result,
                struct error *err);
/* The same, where the program must succeed. */
bool runner_require(struct runner *runner, struct program program, struct program_result *result,
                    struct error *err);
/* The line of a program's output that best says why it failed. */
const char *output_first_error(const char *output, struct arena *arena);
