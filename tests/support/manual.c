#include "support/manual.h"

#include "support/user.h"

const char *manual_block(const char *page, const char *part)
{
    const char *at = read_text(arena_format(&scratch, "%s/%s", SOURCE_DIR, page));
    while ((at = strstr(at, "\n```"))) {
        const char *start = strchrnul(at + 1, '\n');
        const char *end = strstr(start, "\n```");
        ck_assert_msg(end, "a block of %s has no end", page);
        const char *block = arena_copy(&scratch, start + 1, (size_t)(end - start));
        if (strstr(block, part))
            return block;
        at = end + 1;
    }
    ck_abort_msg("no block of %s has '%s'", page, part);
    return NULL;
}

const char *manual_workflow_step(const char *name)
{
    const char *script =
        shell("sed -n '/- name: %s$/,/^      - /s/^          //p' '%s/docs/history.md'", name, SOURCE_DIR);
    ck_assert_msg(*script, "the workflow has no step '%s'", name);
    return script;
}

void manual_prepare_home(void)
{
    ck_assert_int_eq(setenv("HOME", arena_format(&scratch, "%s.user", test_directory()), true), 0);
    shell("cmake --install '" BIN_DIR "/..' --component data --prefix ~/.local");
}
