#include "commands/advice/dependencies.h"

#include "buildtally/format.h"
#include "store/versions.h"

bool dependencies_check(const struct state_entries *units, struct reply *reply, struct error *err)
{
    int64_t lacking = 0;
    for (size_t i = 0; i < units->count; i++)
        lacking += !units->items[i].compile.inputs;
    if (lacking == (int64_t)units->count) {
        error_set(err, ERROR_MISSING,
                  "the units' dependencies are not known: that needs .ninja_deps or .d files");
        return error_hint(err, "build with ninja or compile with -MD, and keep those files with the traces");
    }
    if (lacking)
        reply_say(reply, BLOCK_NOTE, "%s left out, with no dependencies in .ninja_deps or a .d file",
                  format_plural(lacking, "unit").text);
    return true;
}

struct state_entries dependencies_users(struct store *store, const struct state_entries *units, uint32_t file,
                                        struct arena *arena)
{
    const struct version_files known = store_load_version_files(store, arena);
    struct state_entries users = {0};
    struct ids files = {0};
    for (const struct state_entry *unit = units->items; unit < VECTOR_END(units); unit++) {
        store_set_files(store, &known, unit->compile.inputs, &files);
        for (size_t i = 0; i < files.count; i++)
            if (files.items[i] == file)
                VECTOR_PUSH(&users, *unit);
    }
    free(files.items);
    arena_adopt(arena, users.items);
    return users;
}
