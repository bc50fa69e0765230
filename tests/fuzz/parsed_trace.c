/* What the reader accepts must pack into values that fold. One that did not would pass for a damaged
 * database. */
#include "fuzz.h"

#include "ingest/parse/parsed_trace.h"

static void pack_and_fold(struct parsed_trace *parsed)
{
    uint32_t last_ids[SPAN_KIND_COUNT] = {[SPAN_PASS] = EVENT_FIRST_FREE};
    for (struct parsed_name *name = parsed->names.items; name < VECTOR_END(&parsed->names); name++)
        name->id = ++last_ids[name->span_kind];
    parsed_trace_pack(parsed);
    for (enum span_kind kind = 0; kind < SPAN_KIND_COUNT; kind++) {
        struct tally tally = {.span_kind = kind, .last_key = last_ids[kind]};
        require(tally_add(&tally, &parsed->compile, parsed->packed.by_kind[kind], 1));
        for (size_t key = 0; key < tally.rows.count; key++)
            require(tally.rows.items[key].self_us >= 0 && tally.rows.items[key].total_us >= 0);
        tally_release(&tally);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct parsed_trace parsed = {0};
    const int fd = fuzz_file(data, size);
    if (trace_read(&parsed.trace, fd, &(struct error){0})) {
        parsed_trace_classify(&parsed, "unit.json");
        if (parsed.content == CONTENT_COMPILE && parsed.names.count)
            pack_and_fold(&parsed);
    }
    parsed_trace_release(&parsed);
    require(close(fd) == 0);
    return 0;
}
