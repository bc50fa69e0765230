/* One -ftime-trace file as span trees. */
#pragma once

#include "base/map.h"
#include "base/spill.h"
#include "buildtally/error.h"

/* Input past these is refused. */
#define TRACE_MAX_BYTES (INT64_C(8) << 30)
#define TRACE_MAX_TIME_US (INT64_C(1) << 40) /* 12 days; sums of millions of spans then fit 64 bits. */
enum { TRACE_MAX_EVENT_BYTES = 64 << 20, TRACE_MAX_DEPTH = 1000000, TRACE_MAX_THREADS = 65536 };

/* Each distinct name or detail is held once, and named by its position in trace.texts. 0 is "". */
struct trace_text {
    struct digest digest; /* digest_of(bytes, length, 0) */
    size_t offset;        /* In trace.spill, where it ends with a NUL and holds no other. */
    uint32_t length;
};

struct trace_span {
    int64_t start_us, duration_us;
    uint32_t name, detail;
    uint32_t depth;   /* 0 for a root. */
    uint32_t scratch; /* The reader's own. */
};

/* Parents before their children, and siblings in the order they ran. */
struct trace_tree {
    struct trace_span *items;
    size_t count, capacity;
};

/* Source spans do not nest with the others, so a thread has two trees. */
struct trace_thread {
    int64_t id;
    struct trace_tree sources, work;
};

/* A `Total NAME` record. */
struct trace_total {
    uint32_t name; /* Without "Total ". */
    int64_t duration_us, count;
};

/* A zeroed trace is empty. Reading into one again reuses its memory, unless that has grown large. */
struct trace {
    VECTOR(struct trace_thread) threads; /* In the order of their first span: the main one first. */
    VECTOR(struct trace_total) totals;
    VECTOR(struct trace_text) texts;
    struct spill spill;
    uint32_t process_name, thread_name; /* The first of each, or 0. */
    uint32_t main_file;                 /* From -ftime-trace-verbose, else 0. */
    bool has_source_pairs;              /* Source came as begin and end events, as from clang 19 on. */
    int64_t began_us;                   /* beginningOfTime, else 0. */
    int64_t bytes_read; /* After decompression. 0 if not even the start of the file could be read. */
    /* Of what the trace says, process id included; white space and key order do not change it. */
    uint64_t fingerprint;
    struct trace_workspace *workspace; /* The reader's own. */
};

/* Reads `fd`, which may be compressed with zstd, to its end in small pieces. Fails with ERROR_NOT_TRACE for
 * any other kind of file, an empty one too, and with ERROR_BAD_INPUT, naming the byte and the cause, for a
 * damaged or unfinished trace. */
bool trace_read(struct trace *trace, int fd, struct error *err);
/* Gives back what only reading needs. trace_find_text() and trace_total() then find nothing. */
void trace_trim(struct trace *trace);
void trace_release(struct trace *trace);

static inline const char *trace_text(const struct trace *trace, uint32_t text)
{
    return trace->spill.bytes + trace->texts.items[text].offset;
}

/* The position of this text, or 0 when the trace does not hold it. */
uint32_t trace_find_text(const struct trace *trace, const char *text);
/* The `Total NAME` record, or NULL. */
const struct trace_total *trace_total(const struct trace *trace, const char *name);
