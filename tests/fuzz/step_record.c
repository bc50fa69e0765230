#include "fuzz.h"

#include "formats/step_record.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct error err = {0};
    struct step_record record;
    if (step_record_parse(&record, (struct slice){(const char *)data, size}, &arena, &err)) {
        require(*record.directory == '/' && record.arguments.count && record.began_us <= record.ended_us);
        require(record.cpu_us >= 0 && record.peak_bytes >= 0 && (!record.depfile || *record.depfile == '/'));
        for (size_t i = 0; i < record.traces.count; i++)
            require(*record.traces.items[i] == '/');
    } else {
        require(err.code == ERROR_BAD_INPUT);
    }
    arena_release(&arena);
    return 0;
}
