#include "trace.h"

namespace buildtally
{

int64_t trace_granularity_ns = 500000;

static const char trace_opening[] = "{\"traceEvents\":[";
static vec<char> events;
static int last_track = 1; /* Spans are on track 1, and each total has one of its own. */

/* For punctuation and numbers only, which always fit. */
// NOLINTNEXTLINE(cert-dcl50-cpp): the compiler checks the format.
__attribute__((format(printf, 1, 2))) static void put(const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (const char *at = text; *at; at++)
        events.safe_push(*at);
}

static void put_escaped(const char *text)
{
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            put("\\%c", *text);
        else if (static_cast<unsigned char>(*text) < ' ')
            put("\\u%04x", *text);
        else
            events.safe_push(*text);
    }
}

static void open_event(int track, int64_t start_ns, int64_t end_ns)
{
    /* Both ends are rounded, not the length, so that spans still nest. */
    put("{\"pid\":1,\"tid\":%d,\"ph\":\"X\",\"ts\":%" PRId64 ",\"dur\":%" PRId64 ",\"name\":\"", track,
        start_ns / 1000, end_ns / 1000 - start_ns / 1000);
}

static void put_span(const char *name, const char *key, const char *value, int64_t start_ns, int64_t end_ns)
{
    open_event(1, start_ns, end_ns);
    put_escaped(name);
    if (value) {
        put("\",\"args\":{\"%s\":\"", key);
        put_escaped(value);
    }
    put("\"%s},", value ? "}" : "");
}

void trace_span(const char *name, const char *detail, int64_t start_ns, int64_t end_ns)
{
    if (end_ns - start_ns >= trace_granularity_ns)
        put_span(name, "detail", detail, start_ns, end_ns);
}

void trace_front_end(const char *main_file, int64_t end_ns)
{
    put_span("Frontend", "file", main_file, 0, end_ns);
}

void trace_total(const char *name, total sum)
{
    if (!sum.count)
        return;
    open_event(++last_track, 0, sum.ns);
    put("Total ");
    put_escaped(name);
    put("\",\"args\":{\"count\":%" PRId64 ",\"avg ms\":%" PRId64 "}},", sum.count,
        sum.ns / sum.count / 1000000);
}

/* Returns -1 for a pipe, a device, or a file of the user's that happens to have the trace's name. */
static int open_trace(const char *path, int flags)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return -1;
    const int fd = open(path, O_RDWR | O_CLOEXEC | flags, 0666);
    if (fd < 0)
        return -1;
    char start[sizeof trace_opening - 1];
    const ssize_t length = pread(fd, start, sizeof start, 0);
    if (length >= 0 && memcmp(start, trace_opening, length) == 0)
        return fd;
    close(fd);
    return -1;
}

static bool write_all(int fd, const char *bytes, size_t length)
{
    while (length) {
        const ssize_t written = write(fd, bytes, length);
        if (written <= 0)
            return false;
        bytes += written;
        length -= written;
    }
    return true;
}

void trace_save(const char *path, const char *gcc_release, int64_t began_us)
{
    put("{\"cat\":\"\",\"pid\":1,\"tid\":1,\"ts\":0,\"ph\":\"M\",\"name\":\"process_name\",");
    put("\"args\":{\"name\":\"gcc-");
    put_escaped(gcc_release);
    put("\"}}],\"beginningOfTime\":%" PRId64 "}", began_us);

    const int fd = open_trace(path, O_CREAT);
    if (fd < 0)
        return;
    /* A limit on the size of files must fail the write, not kill the compiler. */
    const auto on_too_large = signal(SIGXFSZ, SIG_IGN);
    const bool is_whole = ftruncate(fd, 0) == 0 && write_all(fd, trace_opening, strlen(trace_opening)) &&
                          write_all(fd, events.address(), events.length());
    (void)signal(SIGXFSZ, on_too_large);
    if (close(fd) != 0 || !is_whole)
        unlink(path);
}

void trace_remove(const char *path)
{
    const int fd = open_trace(path, 0);
    if (fd < 0)
        return;
    unlink(path);
    close(fd);
}

} // namespace buildtally
