#include "fuzz.h"

#include "formats/trace/trace.h"

static void check_tree(const struct trace *trace, const struct trace_tree *tree)
{
    for (size_t i = 0; i < tree->count; i++) {
        const struct trace_span *span = &tree->items[i];
        require(span->depth <= (i ? span[-1].depth + 1 : 0));
        require(span->start_us >= (i ? span[-1].start_us : 0) && span->duration_us >= 0);
        require(span->name < trace->texts.count && span->detail < trace->texts.count);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct trace trace; /* Reused, as the daemon's are. */
    struct error err = {0};
    const int fd = fuzz_file(data, size);
    if (trace_read(&trace, fd, &err)) {
        for (size_t i = 0; i < trace.threads.count; i++) {
            check_tree(&trace, &trace.threads.items[i].sources);
            check_tree(&trace, &trace.threads.items[i].work);
        }
        for (uint32_t i = 0; i < trace.texts.count; i++)
            require(trace_find_text(&trace, trace_text(&trace, i)) == i);
    } else {
        require(err.code == ERROR_NOT_TRACE || err.code == ERROR_BAD_INPUT);
    }
    return close(fd);
}
