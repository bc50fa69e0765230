#include "fuzz.h"

#include "formats/depfile.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct depfile depfile;
    if (depfile_parse(&depfile, fuzz_text(&arena, data, size), &arena))
        for (size_t i = 0; i < depfile.inputs.count; i++)
            require(*depfile.target && *depfile.inputs.items[i]);
    arena_release(&arena);
    return 0;
}
