#include "fuzz.h"

#include "ingest/project/link_list.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct link_list list = {0};
    link_list_parse_script(&list, "lib/CMakeFiles/core.dir", fuzz_text(&arena, data, size));
    link_list_parse_ninja(&list, fuzz_text(&arena, data, size));
    for (size_t i = 0; i < list.targets.count; i++)
        require(!list.targets.items[i] || strlen(list.targets.items[i]) <= size);
    link_list_release(&list);
    arena_release(&arena);
    return 0;
}
