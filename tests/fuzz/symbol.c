#include "fuzz.h"

#include "model/symbol/symbol.h"

static void check_name(struct slice name)
{
    struct buffer room = {0};
    struct slice groups[SYMBOL_GROUP_COUNT];
    symbol_groups(name, &room, groups);
    for (int i = 0; i < SYMBOL_GROUP_COUNT; i++)
        require((groups[i].length || !name.length) && !memchr(groups[i].bytes, '\0', groups[i].length));
    free(room.items);

    struct slice path;
    for (size_t from = 0; symbol_find_path(name, from, &path);) {
        require(path.length && path.bytes >= name.bytes + from);
        from = (size_t)(path.bytes - name.bytes) + path.length;
        require(from < name.length);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct buffer readable = {0};
    const char *symbol = fuzz_text(&arena, data, size);
    symbol_demangle(symbol, &readable);
    check_name(slice_of(symbol));
    check_name(buffer_slice(&readable));
    free(readable.items);
    arena_release(&arena);
    return 0;
}
