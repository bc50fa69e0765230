/* What the reader accepts must pack into values that fold. One that did not would pass for a damaged
 * database. */
#include "fuzz.h"

#include "ingest/draft.h"

static void pack_and_fold(struct draft *draft)
{
    uint32_t last_ids[SPAN_KIND_COUNT] = {[SPAN_PASS] = EVENT_FIRST_FREE};
    for (struct draft_name *name = draft->names.items; name < VECTOR_END(&draft->names); name++)
        name->id = ++last_ids[name->span_kind];
    draft_pack(draft);
    for (enum span_kind kind = 0; kind < SPAN_KIND_COUNT; kind++) {
        struct tally tally = {.span_kind = kind, .last_key = last_ids[kind]};
        require(tally_add(&tally, &draft->compile, draft->packed.by_kind[kind], 1));
        for (size_t key = 0; key < tally.rows.count; key++)
            require(tally.rows.items[key].self_us >= 0 && tally.rows.items[key].total_us >= 0);
        tally_release(&tally);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct draft draft = {0};
    const int fd = fuzz_file(data, size);
    if (trace_read(&draft.trace, fd, &(struct error){0})) {
        draft_sort(&draft, "unit.json");
        if (draft.content == CONTENT_COMPILE && draft.names.count)
            pack_and_fold(&draft);
    }
    draft_release(&draft);
    require(close(fd) == 0);
    return 0;
}
