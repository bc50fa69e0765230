/* The test's own daemon, seen from closer than a user does: its socket, its process and its database. */
#pragma once

#include "support/user.h"

#include <sys/types.h>

/* `brief` in an ordinary run, and `thorough` where BUILDTALLY_STRESS is set. */
int64_t scaled(int64_t brief, int64_t thorough);
/* Prints a measured figure. */
__attribute__((format(printf, 1, 2))) void remark(const char *format, ...);

/* Starts the daemon if none runs. */
pid_t daemon_pid(void);
/* Returns once the process has ended. */
void daemon_signal(pid_t pid, int number);
void daemon_await_end(pid_t pid);
/* A figure of /proc/PID/status, such as "VmRSS", which is in KiB. */
int64_t daemon_figure(pid_t pid, const char *name);
int64_t daemon_descriptors(pid_t pid);
/* If so, its memory and speed say nothing of a released one's. */
bool daemon_is_sanitized(pid_t pid);
/* Returns once its loop has not woken for `quiet_ms`. */
void daemon_await_idle(pid_t pid, int quiet_ms);

int daemon_connect(void);
void daemon_send(int connection, const char *text);
/* The next line, or NULL once the daemon has closed the connection. */
const char *daemon_receive(int connection);

const char *database_of(const char *directory);
/* What the sqlite3 shell prints for the directory's database. */
const char *database_query(const char *directory, const char *sql);
/* Waits for the daemon to have stored something by itself, which any command of ours would have hastened. */
void database_await(const char *database, const char *sql, const char *expected);

/* From now on file permissions bind the programs that the test starts, even under root. */
void obey_permissions(void);
/* Gives the test its own mounts and limits. Where the system does not allow it, skips the test and returns
 * false. */
bool enter_private_namespaces(void);
