#include "fuzz.h"

#include "formats/ninja/ninja_deps.h"

static void check_output(const struct ninja_deps *deps, const char *output)
{
    struct ninja_record record;
    if (ninja_deps_find(deps, output, &record))
        for (size_t i = 0; i < record.input_count; i++)
            require(record.inputs[i] < deps->nodes.count);
}

/* The file is read half written, and again when it is whole. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct ninja_deps deps = {0};
    struct error err = {0};
    const int fd = fuzz_file(data, size / 2);
    const char *path = arena_format(&arena, "/proc/self/fd/%d", fd);
    if (ninja_deps_update(&deps, path, &err)) {
        require(file_write_all(fd, data, size));
        require(ninja_deps_update(&deps, path, &err) || err.code == ERROR_BAD_INPUT);
    }
    for (uint32_t node = 0; node < deps.nodes.count; node++) {
        const struct slice output = ninja_deps_path(&deps, node);
        check_output(&deps, arena_copy(&arena, output.bytes, output.length));
    }
    ninja_deps_release(&deps);
    arena_release(&arena);
    return close(fd);
}
