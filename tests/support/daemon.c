#include "support/daemon.h"

#include "buildtally/home.h"

#include <errno.h>
#include <linux/capability.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PATIENCE_MS = 60000 };

int64_t scaled(int64_t brief, int64_t thorough)
{
    return getenv("BUILDTALLY_STRESS") ? thorough : brief;
}

void remark(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)printf("  %s: ", tcase_name());
    (void)vprintf(format, arguments);
    va_end(arguments);
    (void)putchar('\n');
    (void)fflush(stdout);
}

pid_t daemon_pid(void)
{
    return (pid_t)json_integer(ask("status"), "pid");
}

void daemon_await_end(pid_t pid)
{
    struct pollfd process = {.fd = (int)syscall(SYS_pidfd_open, pid, 0), .events = POLLIN};
    if (process.fd < 0 && errno == ESRCH)
        return;
    ck_assert_msg(poll(&process, 1, PATIENCE_MS) == 1, "the daemon does not end");
    ck_assert_int_eq(close(process.fd), 0);
}

void daemon_signal(pid_t pid, int number)
{
    ck_assert_int_gt(pid, 1);
    ck_assert_int_eq(kill(pid, number), 0);
    daemon_await_end(pid);
}

int64_t daemon_figure(pid_t pid, const char *name)
{
    return strtoll(shell("grep '^%s:' /proc/%d/status | cut -d: -f2", name, pid), NULL, 10);
}

int64_t daemon_descriptors(pid_t pid)
{
    return strtoll(shell("ls /proc/%d/fd | wc -l", pid), NULL, 10);
}

bool daemon_is_sanitized(pid_t pid)
{
    return attempt("grep -qa '__[at]san_init' /proc/%d/exe", pid).status == 0;
}

void daemon_await_idle(pid_t pid, int quiet_ms)
{
    /* ThreadSanitizer has a thread of its own that never rests, so this looks at the loop, which starts all
     * work. */
    wait_until("look() { grep -E '^State|ctxt' /proc/%d/status; }; before=$(look); sleep %d.%03d; "
               "[[ $before == *sleeping* && $before == \"$(look)\" ]]",
               pid, quiet_ms / 1000, quiet_ms % 1000);
}

int daemon_connect(void)
{
    struct home home;
    struct error err = {0};
    ck_assert_msg(home_find(&home, &scratch, &err), "%s", err.message);
    const int connection = home_connect(&home);
    ck_assert_int_ge(connection, 0);
    const struct timeval patience = {.tv_sec = PATIENCE_MS / 1000};
    ck_assert_int_eq(setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience), 0);
    return connection;
}

void daemon_send(int connection, const char *text)
{
    ck_assert_int_eq(send(connection, text, strlen(text), MSG_NOSIGNAL), (ssize_t)strlen(text));
}

const char *daemon_receive(int connection)
{
    struct buffer line = {0};
    char byte = 0;
    ssize_t got = 0;
    while ((got = read(connection, &byte, 1)) == 1 && byte != '\n')
        VECTOR_PUSH(&line, byte);
    ck_assert_msg(got >= 0 || errno == ECONNRESET, "the daemon does not answer");
    const char *text = arena_adopt(&scratch, buffer_text(&line));
    return got == 1 ? text : NULL;
}

const char *database_of(const char *directory)
{
    return json_string(ask("-C '%s' status", directory), "directories.0.database");
}

const char *database_query(const char *directory, const char *sql)
{
    return shell("sqlite3 -readonly -cmd '.timeout 10000' '%s' \"%s\"", database_of(directory), sql);
}

void database_await(const char *database, const char *sql, const char *expected)
{
    wait_until("found=$(sqlite3 -readonly '%s' \"%s\"); echo \"$found\"; [[ $found == '%s' ]]", database, sql,
               expected);
}

void obey_permissions(void)
{
    if (geteuid() == 0 && prctl(PR_CAPBSET_READ, CAP_DAC_OVERRIDE) == 1)
        ck_assert_int_eq(prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE), 0);
    if (geteuid() == 0 && prctl(PR_CAPBSET_READ, CAP_DAC_READ_SEARCH) == 1)
        ck_assert_int_eq(prctl(PR_CAPBSET_DROP, CAP_DAC_READ_SEARCH), 0);
}

bool enter_private_namespaces(void)
{
    const char *users = arena_format(&scratch, "%d %d 1", geteuid(), geteuid());
    const char *groups = arena_format(&scratch, "%d %d 1", getegid(), getegid());
    if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0) {
        test_skip(arena_format(&scratch, "this process cannot have a user namespace: %s", strerror(errno)));
        return false;
    }
    write_text("/proc/self/setgroups", "deny");
    write_text("/proc/self/uid_map", users);
    write_text("/proc/self/gid_map", groups);
    return true;
}
