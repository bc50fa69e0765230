#include "support/user.h"

#include "buildtally/file.h"
#include "buildtally/format.h"

#include <glob.h>
#include <netinet/in.h>
#include <poll.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_US = 60000000, RETRY_MS = 10 };

static VECTOR(cJSON *) answers;

__attribute__((format(printf, 1, 0))) static const char *expand(const char *format, va_list arguments)
{
    char *text = NULL;
    ck_assert_int_ge(vasprintf(&text, format, arguments), 0);
    return arena_adopt(&scratch, text);
}

#define EXPAND_INTO(text, format)                                                                            \
    va_list arguments;                                                                                       \
    va_start(arguments, format);                                                                             \
    const char *const text = expand(format, arguments);                                                      \
    va_end(arguments)

/* Beside the test's directory, so that none of it is in a tree that the test watches or commits. */
static const char *private_path(const char *name)
{
    return arena_format(&scratch, "%s.%s", test_directory(), name);
}

static struct outcome run_line(const char *line)
{
    char *script = arena_format(&scratch, "{ %s\n} >'%s' 2>'%s' </dev/null", line, private_path("out"),
                                private_path("err"));
    char *const arguments[] = {arena_string(&scratch, "bash"), arena_string(&scratch, "-c"), script, NULL};
    pid_t child = 0;
    int status = 0;
    (void)unlink(private_path("out")); /* A job in the background may still write to the old ones. */
    (void)unlink(private_path("err"));
    ck_assert_int_eq(posix_spawnp(&child, "bash", NULL, NULL, arguments, environ), 0);
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    return (struct outcome){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                            read_text(private_path("out")), read_text(private_path("err"))};
}

static struct outcome run_well(const char *line, int worst_status)
{
    const struct outcome outcome = run_line(line);
    ck_assert_msg(outcome.status <= worst_status, "%.500s\nexited with %d:\n%.1500s\n%.1500s", line,
                  outcome.status, outcome.out, outcome.err);
    return outcome;
}

struct outcome attempt(const char *format, ...)
{
    EXPAND_INTO(line, format);
    return run_line(line);
}

const char *shell(const char *format, ...)
{
    EXPAND_INTO(line, format);
    const char *out = run_well(line, 0).out;
    return arena_copy(&scratch, out, strlen(out) - text_ends(out, "\n"));
}

static const cJSON *parse_answer(const char *line)
{
    const char *out = run_well(line, 1).out;
    cJSON *json = cJSON_Parse(out);
    ck_assert_msg(json, "%.500s\ndid not print JSON:\n%.3000s", line, out);
    VECTOR_PUSH(&answers, json);
    return json;
}

const cJSON *ask(const char *format, ...)
{
    EXPAND_INTO(question, format);
    return parse_answer(arena_format(&scratch, "buildtally --json %s", question));
}

const cJSON *ask_afresh(const char *format, ...)
{
    EXPAND_INTO(question, format);
    return parse_answer(
        arena_format(&scratch,
                     "export BUILDTALLY_HOME=$(mktemp -d '%s'); buildtally --json %s; status=$?; "
                     "buildtally stop >&2; rm -r \"$BUILDTALLY_HOME\"; exit $status",
                     private_path("XXXXXX"), question));
}

void wait_until(const char *format, ...)
{
    EXPAND_INTO(line, format);
    const int64_t deadline_us = clock_steady_us() + PATIENCE_US;
    while (clock_steady_us() < deadline_us) {
        if (run_line(line).status == 0)
            return;
        (void)poll(NULL, 0, RETRY_MS);
    }
    run_well(line, 0);
}

int find_free_port(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t length = sizeof address;
    const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    ck_assert_int_ge(fd, 0);
    ck_assert_int_eq(bind(fd, (struct sockaddr *)&address, length), 0);
    ck_assert_int_eq(getsockname(fd, (struct sockaddr *)&address, &length), 0);
    ck_assert_int_eq(close(fd), 0);
    return ntohs(address.sin_port);
}

const char start_sccache[] =
    "SCCACHE_START_SERVER=1 sccache && timeout 60 sh -c "
    "'until grep -q \":$(printf %04X $SCCACHE_SERVER_PORT) 0*:0000 0A\" /proc/net/tcp; do :; done'";

void put_on_path(const char *name, const char *program)
{
    const char *folder = private_path("bin");
    if (!file_exists(folder))
        ck_assert_int_eq(setenv("PATH", arena_format(&scratch, "%s:%s", folder, getenv("PATH")), true), 0);
    shell("mkdir -p '%s' && ln -sf '%s' '%s/%s'", folder, program, folder, name);
}

void use_steady_clang(void)
{
    put_on_path("clang++-19", SOURCE_DIR "/tests/support/steady_clang.py");
}

const cJSON *json_at(const cJSON *json, const char *path)
{
    while (json && *path) {
        const char *step = arena_copy(&scratch, path, strcspn(path, "."));
        json = cJSON_IsArray(json) ? cJSON_GetArrayItem(json, (int)strtol(step, NULL, 10))
                                   : cJSON_GetObjectItemCaseSensitive(json, step);
        path += strlen(step) + (path[strlen(step)] == '.');
    }
    return json;
}

static const cJSON *expect(const cJSON *json, const char *path, cJSON_bool (*is_right)(const cJSON *))
{
    const cJSON *value = json_at(json, path);
    if (!is_right(value))
        ck_abort_msg("no fitting '%s' in:\n%.3500s", path, json ? cJSON_PrintUnformatted(json) : "(nothing)");
    return value;
}

double json_real(const cJSON *json, const char *path)
{
    return cJSON_GetNumberValue(expect(json, path, cJSON_IsNumber));
}

int64_t json_integer(const cJSON *json, const char *path)
{
    return (int64_t)json_real(json, path);
}

const char *json_string(const cJSON *json, const char *path)
{
    return cJSON_GetStringValue(expect(json, path, cJSON_IsString));
}

int json_length(const cJSON *json, const char *path)
{
    return cJSON_GetArraySize(expect(json, path, cJSON_IsArray));
}

const cJSON *json_row(const cJSON *json, const char *path, const char *name)
{
    const cJSON *rows = expect(json, path, cJSON_IsArray);
    const cJSON *row = NULL;
    cJSON_ArrayForEach (row, rows)
        if (text_same(cJSON_GetStringValue(json_at(row, "name")), name))
            return row;
    return NULL;
}

const char *json_lines(const cJSON *json, const char *path, const char *keys)
{
    struct buffer lines = {0};
    const cJSON *rows = expect(json, path, cJSON_IsArray);
    const cJSON *row = NULL;
    cJSON_ArrayForEach (row, rows) {
        char *rest = arena_string(&scratch, keys);
        while (rest) {
            const cJSON *value = json_at(row, strsep(&rest, " "));
            buffer_format(&lines, "%s%c",
                          cJSON_IsString(value) ? value->valuestring
                          : value               ? (char *)arena_adopt(&scratch, cJSON_PrintUnformatted(value))
                                                : "(missing)",
                          rest ? ' ' : '\n');
        }
    }
    return arena_adopt(&scratch, buffer_text(&lines));
}

void assert_equals_fresh_scan(const char *directory)
{
    /* A fresh scan cannot know that a trace was once there, so that one note is left out. */
    shell(
        "all() { set -o pipefail; for question in summary {units,headers,templates,functions,passes}' -n 0'; "
        "do "
        "buildtally -C '%s' --json $question || exit; done | "
        "jq '.notes = [.notes[]? | select(contains(\"the trace was deleted\") | not)]'; }; "
        "all >'%s' && export BUILDTALLY_HOME=$(mktemp -d '%s') && all >'%s'; status=$?; buildtally stop >&2; "
        "rm -r \"$BUILDTALLY_HOME\"; ((status == 0)) && diff '%s' '%s'",
        directory, private_path("live"), private_path("XXXXXX"), private_path("fresh"), private_path("live"),
        private_path("fresh"));
}

void user_begin_test(void)
{
    const char *sanitizer_log = arena_format(&scratch, "log_path=%s", private_path("sanitizer"));
    const char *const variables[][2] = {
        {"PATH", arena_format(&scratch, "%s:%s", BIN_DIR, getenv("PATH"))},
        {"BUILDTALLY_HOME", private_path("home")},
        {"ASAN_OPTIONS", sanitizer_log},
        {"UBSAN_OPTIONS", sanitizer_log},
        {"TSAN_OPTIONS", arena_format(&scratch, "%s atexit_sleep_ms=0 suppressions='%s'", sanitizer_log,
                                      SOURCE_DIR "/tests/support/threads.supp")},
        {"GIT_CONFIG_GLOBAL", "/dev/null"},
        {"GIT_CONFIG_NOSYSTEM", "1"},
        {"GIT_AUTHOR_NAME", "test"},
        {"GIT_AUTHOR_EMAIL", "test@example.invalid"},
        {"GIT_COMMITTER_NAME", "test"},
        {"GIT_COMMITTER_EMAIL", "test@example.invalid"},
    };
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        ck_assert_int_eq(setenv(variables[i][0], variables[i][1], true), 0);
}

void user_end_test(void)
{
    if (file_exists(private_path("home/daemon.lock")))
        shell("BUILDTALLY_HOME='%s' buildtally stop", private_path("home"));
    glob_t reports;
    if (glob(private_path("sanitizer.*"), 0, NULL, &reports) == 0)
        ck_abort_msg("%.4000s", read_text(reports.gl_pathv[0]));
    globfree(&reports);
    for (size_t i = 0; i < answers.count; i++)
        cJSON_Delete(answers.items[i]);
    answers.count = 0;
}
