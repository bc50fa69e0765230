/* Using the built programs as a user does: through a shell, in the test's directory, with a daemon of the
 * test's own. That daemon is stopped after the test, and anything that a sanitizer found in it fails the
 * test. */
#pragma once

#include "support/suite.h"

#include <cJSON.h>

#define CMAKE_WITH_TRACES                                                                                    \
    "cmake -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_CXX_FLAGS=-ftime-trace "                                  \
    "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"

/* Tells CMake what it would find out about clang 19 by test compiles, which take most of its time. */
#define WITHOUT_PROBES                                                                                       \
    " -DCMAKE_{C,CXX}_COMPILER_{FORCED=1,ID_RUN=1,ID=Clang,VERSION=19} "                                     \
    "-DCMAKE_{C,CXX}_{STANDARD_COMPUTED_DEFAULT=17,EXTENSIONS_COMPUTED_DEFAULT=ON} --no-warn-unused-cli"
#define CMAKE_WITHOUT_PROBES CMAKE_WITH_TRACES WITHOUT_PROBES

#define CMAKE_WITH_MODULE                                                                                    \
    "cmake -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_PROJECT_INCLUDE='" SOURCE_DIR                             \
    "/packaging/buildtally.cmake'"

struct outcome {
    int status;
    const char *out, *err;
};

__attribute__((format(printf, 1, 2))) struct outcome attempt(const char *format, ...);
/* Asserts that the command succeeds, and returns its stdout without the last newline. */
__attribute__((format(printf, 1, 2))) const char *shell(const char *format, ...);
/* Runs `buildtally --json ARGUMENTS`, which must exit with 0 or 1. The result lasts as long as the test. */
__attribute__((format(printf, 1, 2))) const cJSON *ask(const char *format, ...);
/* The same with a new daemon and a new database, which therefore scans the directory afresh. */
__attribute__((format(printf, 1, 2))) const cJSON *ask_afresh(const char *format, ...);
/* Repeats the command until it succeeds, and fails the test after a minute. */
__attribute__((format(printf, 1, 2))) void wait_until(const char *format, ...);

/* On the loopback interface, for a server of the test's own. */
int find_free_port(void);
/* A command that starts sccache's server on SCCACHE_SERVER_PORT and waits for it. When sccache 0.4 does that,
 * a quick server reports to a socket that is not there yet, and gives up. */
extern const char start_sccache[];
/* From now on the test's commands find `program` under `name`. */
void put_on_path(const char *name, const char *program);
/* From now on the times in the traces of clang++-19 depend only on its work, and on TRACE_LOAD=N, the number
 * of processes that they pretend to share a core among. */
void use_steady_clang(void);

/* `path` is such as "directories.0.units". All but the first assert that there is such a value. */
const cJSON *json_at(const cJSON *json, const char *path);
int64_t json_integer(const cJSON *json, const char *path);
double json_real(const cJSON *json, const char *path);
const char *json_string(const cJSON *json, const char *path);
int json_length(const cJSON *json, const char *path);
/* The element of the array at `path` whose "name" is `name`, or NULL. */
const cJSON *json_row(const cJSON *json, const char *path, const char *name);

/* The array at `path` as lines of text, with the values of `keys` between spaces, such as "name total_us". */
const char *json_lines(const cJSON *json, const char *path, const char *keys);

/* Asserts that the rankings and the summary of `directory` equal those of a fresh scan. */
void assert_equals_fresh_scan(const char *directory);

/* For suite.c. */
void user_begin_test(void);
void user_end_test(void);
