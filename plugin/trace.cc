#include "trace.h"

namespace buildtally
{

int64_t trace_granularity_ns = 500000;

static const char trace_opening[] = "{\"traceEvents\":[";
static vec<char> events;
static int last_track = 1; /* Spans are on track 1, and each total has one of its own. */

/* Not printf: the smallest unit has 200 totals, and formatting them would add 1% to its compile. */
static void put(const char *text, size_t length)
{
    const unsigned end = events.length();
    events.safe_grow(end + length);
    memcpy(events.address() + end, text, length);
}

static void put(const char *text)
{
    put(text, strlen(text));
}

static void put_number(const char *key, uint64_t value)
{
    char digits[20];
    char *const end = digits + sizeof digits;
    char *first = end;
    do
        *--first = static_cast<char>('0' + value % 10);
    while (value /= 10);
    put(key);
    put(first, end - first);
}

static void put_escaped(const char *text)
{
    static const char hex[] = "0123456789abcdef";
    const char *unwritten = text;
    for (; *text; text++) {
        if (*text != '"' && *text != '\\' && static_cast<unsigned char>(*text) >= ' ')
            continue;
        const char escape[] = {'\\', 'u', '0', '0', hex[*text / 16], hex[*text % 16]};
        put(unwritten, text - unwritten);
        put(escape, sizeof escape);
        unwritten = text + 1;
    }
    put(unwritten, text - unwritten);
}

static void open_event(int track, int64_t start_ns, int64_t end_ns)
{
    put_number("{\"pid\":1,\"tid\":", track);
    put_number(",\"ph\":\"X\",\"ts\":", start_ns / 1000);
    /* Both ends are rounded, not the length, so that spans still nest. */
    put_number(",\"dur\":", end_ns / 1000 - start_ns / 1000);
    put(",\"name\":\"");
}

static void put_span(const char *name, const char *key, const char *value, int64_t start_ns, int64_t end_ns)
{
    open_event(1, start_ns, end_ns);
    put(name);
    if (value) {
        put("\",\"args\":{\"");
        put(key);
        put("\":\"");
        put_escaped(value);
    }
    put(value ? "\"}}," : "\"},");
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
    put(name);
    put_number("\",\"args\":{\"count\":", sum.count);
    put_number(",\"avg ms\":", sum.ns / sum.count / 1000000);
    put("}},");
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
    put_number("\"}}],\"beginningOfTime\":", began_us);
    put("}");

    const int fd = open_trace(path, O_CREAT);
    if (fd < 0)
        return;
    /* A limit on the size of files must fail the write, not kill the compiler. */
    const auto on_too_large = signal(SIGXFSZ, SIG_IGN);
    /* An old trace is cut to its opening: ext4 flushes a file on close once it was cut to nothing. */
    const int opening_length = sizeof trace_opening - 1;
    const bool is_whole = write_all(fd, trace_opening, opening_length) &&
                          ftruncate(fd, opening_length) == 0 &&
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
