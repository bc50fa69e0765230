/* What every test program shares. */
#pragma once

#include "buildtally/text.h"

#include <check.h>

/* Released after each test. */
extern struct arena scratch;

/* Runs each test in its own process and its own empty working directory, which is removed afterwards.
 * `tests` ends with NULL. Returns main()'s exit status, which is 77 if none failed and one was skipped. With
 * the option --list it only prints the tests' names. */
int suite_run(const char *name, const TTest *const *tests, const char *option);
#define SUITE(name, ...)                                                                                     \
    int main(int count, char **arguments)                                                                    \
    {                                                                                                        \
        return suite_run(name, (const TTest *const[]){__VA_ARGS__, NULL}, count > 1 ? arguments[1] : NULL);  \
    }

/* Reports the test as skipped instead of passed. It should then return. */
void test_skip(const char *reason);
/* Of the test's own process. Unlike wall time, it does not grow with the machine's load. */
int64_t cpu_time_us(void);

/* The test's working directory, as an absolute path. */
const char *test_directory(void);
const char *fixture_path(const char *name);
char *read_text(const char *path);
/* Makes the parent directories too. */
void write_text(const char *path, const char *text);
void write_bytes(const char *path, const void *bytes, size_t length);
/* A seeded number below `bound`. */
uint64_t random_below(uint64_t *seed, uint64_t bound);

#define ck_assert_contains(text, part) assert_contains((text), (part), __FILE__, __LINE__)
void assert_contains(const char *text, const char *part, const char *file, int line);
