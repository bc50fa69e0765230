/* Holds the daemon up where a busy machine would, so that the tests meet it behind the build. */
#include "buildtally/format.h"

#include <dirent.h>
#include <poll.h>
#include <string.h>
#include <sys/inotify.h>
#include <uv.h>

enum { SHORT_TIMER_MS = 10, MOST_TIMER_DELAY_MS = 200, MOST_STALL_MS = 60, ONE_CALL_IN = 3 };

/* The linker's --wrap sends the daemon's calls here. */
int real_timer_start(uv_timer_t *timer, uv_timer_cb callback, uint64_t timeout_ms,
                     uint64_t repeat_ms) __asm__("__real_uv_timer_start");
int late_timer_start(uv_timer_t *timer, uv_timer_cb callback, uint64_t timeout_ms,
                     uint64_t repeat_ms) __asm__("__wrap_uv_timer_start");
int real_add_watch(int descriptor, const char *path, uint32_t events) __asm__("__real_inotify_add_watch");
int late_add_watch(int descriptor, const char *path, uint32_t events) __asm__("__wrap_inotify_add_watch");
DIR *real_opendir(const char *path) __asm__("__real_opendir");
DIR *late_opendir(const char *path) __asm__("__wrap_opendir");

/* Mostly 0. The clock's last digits are random enough, and need no lock. */
static int random_delay_ms(int most_ms)
{
    const int64_t now_us = clock_steady_us();
    return now_us % ONE_CALL_IN ? 0 : (int)(now_us / ONE_CALL_IN % most_ms);
}

static void stall(void)
{
    (void)poll(NULL, 0, random_delay_ms(MOST_STALL_MS));
}

/* The short timers start the work that nobody has asked for. */
int late_timer_start(uv_timer_t *timer, uv_timer_cb callback, uint64_t timeout_ms, uint64_t repeat_ms)
{
    if (!repeat_ms && timeout_ms <= SHORT_TIMER_MS)
        timeout_ms += random_delay_ms(MOST_TIMER_DELAY_MS);
    return real_timer_start(timer, callback, timeout_ms, repeat_ms);
}

/* The top of the tree is watched anew just after the events are read. */
int late_add_watch(int descriptor, const char *path, uint32_t events)
{
    if ((events & IN_CLOSE_WRITE) && !(events & IN_DONT_FOLLOW))
        stall();
    return real_add_watch(descriptor, path, events);
}

/* The build tool may exit while it is being looked for. */
DIR *late_opendir(const char *path)
{
    if (strcmp(path, "/proc") == 0)
        stall();
    return real_opendir(path);
}
