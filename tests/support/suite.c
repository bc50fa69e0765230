#include "support/suite.h"

#include "buildtally/file.h"
#include "support/user.h"

#include <ftw.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { TEST_TIMEOUT_SECONDS = 300, OPEN_DIRECTORIES = 32, EXIT_SKIPPED = 77 };

struct arena scratch;
static const char *suite_directory;
static const char *directory;
static const char skip_mark[] = "skipped"; /* In the suite's directory, once a test has skipped. */

static void enter_test(void)
{
    directory = mkdtemp(arena_format(&scratch, "%s/XXXXXX", suite_directory));
    ck_assert_ptr_nonnull(directory);
    ck_assert_int_eq(chdir(directory), 0);
    user_begin_test();
}

static void leave_test(void)
{
    user_end_test();
    arena_release(&scratch);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    (void)remove(path);
    return 0;
}

void test_skip(const char *reason)
{
    (void)printf("  %s: skipped, because %s\n", tcase_name(), reason);
    (void)fflush(stdout);
    write_text(path_join(&scratch, suite_directory, skip_mark), "");
}

static int list_tests(const TTest *const *tests)
{
    for (; *tests; tests++)
        if (puts((*tests)->name) < 0)
            return EXIT_FAILURE;
    return EXIT_SUCCESS;
}

static int exit_status(SRunner *runner)
{
    if (srunner_ntests_failed(runner) || !srunner_ntests_run(runner))
        return EXIT_FAILURE;
    const bool has_skipped = file_exists(path_join(&scratch, suite_directory, skip_mark));
    arena_release(&scratch);
    return has_skipped ? EXIT_SKIPPED : EXIT_SUCCESS;
}

static int run_tests(const char *name, const TTest *const *tests)
{
    static char pattern[] = "/tmp/buildtally-test-XXXXXX";
    suite_directory = mkdtemp(pattern);
    if (!suite_directory)
        return EXIT_FAILURE;
    Suite *suite = suite_create(name);
    for (; *tests; tests++) {
        /* A case each, so that CK_RUN_CASE can pick one test. */
        TCase *test_case = tcase_create((*tests)->name);
        tcase_set_timeout(test_case, TEST_TIMEOUT_SECONDS);
        tcase_add_checked_fixture(test_case, enter_test, leave_test);
        tcase_add_test(test_case, *tests);
        suite_add_tcase(suite, test_case);
    }
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const int status = exit_status(runner);
    srunner_free(runner);
    (void)nftw(suite_directory, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    return status;
}

int suite_run(const char *name, const TTest *const *tests, const char *option)
{
    return text_same(option, "--list") ? list_tests(tests) : run_tests(name, tests);
}

int64_t cpu_time_us(void)
{
    struct timespec used;
    ck_assert_int_eq(clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used), 0);
    return (int64_t)used.tv_sec * 1000000 + used.tv_nsec / 1000;
}

const char *test_directory(void)
{
    return directory;
}

const char *fixture_path(const char *name)
{
    return arena_format(&scratch, "%s/tests/fixtures/%s", SOURCE_DIR, name);
}

char *read_text(const char *path)
{
    struct buffer contents = {0};
    struct error err = {0};
    ck_assert_msg(file_read(path, 0, &contents, &err), "%s", err.message);
    return arena_adopt(&scratch, buffer_text(&contents));
}

void write_bytes(const char *path, const void *bytes, size_t length)
{
    struct error err = {0};
    ck_assert_msg(file_make_directories(path_parent(&scratch, path), &err), "%s", err.message);
    FILE *file = fopen(path, "wbe");
    ck_assert_msg(file, "cannot write '%s'", path);
    ck_assert_uint_eq(fwrite(bytes, 1, length, file), length);
    ck_assert_int_eq(fclose(file), 0);
}

void write_text(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}

uint64_t random_below(uint64_t *seed, uint64_t bound)
{
    *seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (*seed >> 16 ^ *seed >> 43) % bound;
}

void assert_contains(const char *text, const char *part, const char *file, int line)
{
    ck_assert_msg(text && strstr(text, part), "%s:%d: no '%.200s' in:\n%.3000s", file, line, part,
                  text ? text : "(null)");
}
