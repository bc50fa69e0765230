#include "support/recorded.h"

#include "buildtally/file.h"

static void write_tree(void)
{
    if (file_exists("tree/a.c"))
        return;
    write_text("tree/a.h", "#include <stddef.h>\nint b(void);\n");
    write_text("tree/a.c", "#include \"a.h\"\nint main(void) { return b(); }\n");
    write_text("tree/b.c", "int b(void) { return 0; }\n");
}

struct outcome recorded_attempt(const char *script)
{
    write_tree();
    write_text("script", script);
    return attempt("top=$PWD; mkdir -p steps && rm -f steps/* && cd tree && export CCACHE_DIR=$top/ccache && "
                   "buildtally run -- env -u CC_PRINT_PROC_STAT BUILDTALLY_STEPS=$top/steps "
                   "sh -c 'exec sh -e ../script >../stdout 2>../stderr'");
}

const cJSON *recorded_run(const char *script)
{
    const struct outcome outcome = recorded_attempt(script);
    ck_assert_str_eq(read_text("stderr"), "");
    ck_assert_msg(outcome.status == 0, "status %d: %s", outcome.status, outcome.err);
    return recorded_steps();
}

static void *allocate_in_scratch(size_t size)
{
    return arena_alloc(&scratch, size, 1);
}

static void keep_in_scratch(void *block)
{
    (void)block;
}

const cJSON *recorded_steps(void)
{
    const char *text = shell("find steps -name '*.step' | sort | xargs -r cat | jq -s .");
    cJSON_InitHooks(&(cJSON_Hooks){allocate_in_scratch, keep_in_scratch});
    const cJSON *steps = cJSON_Parse(text);
    cJSON_InitHooks(NULL);
    ck_assert_ptr_nonnull(steps);
    return steps;
}

const char *recorded_lines(const cJSON *steps)
{
    struct buffer lines = {0};
    const cJSON *step = NULL;
    cJSON_ArrayForEach (step, steps) {
        const cJSON *word = NULL;
        cJSON_ArrayForEach (word, json_at(step, "arguments"))
            buffer_format(&lines, "%s ", word->valuestring);
        buffer_format(&lines, "| %d%s%s%s\n", json_length(step, "traces"),
                      cJSON_IsString(json_at(step, "depfile")) ? " deps" : "",
                      cJSON_IsTrue(json_at(step, "cached")) ? " cached" : "",
                      cJSON_IsString(json_at(step, "note")) ? " note" : "");
    }
    return arena_adopt(&scratch, buffer_text(&lines));
}

const char *recorded_file(const cJSON *steps, const char *path)
{
    return read_text(json_string(steps, path));
}

const cJSON *recorded_as_plain(const char *script)
{
    write_tree();
    write_text("script", script);
    shell("rm -rf before plain && cp -a tree before && (cd tree && sh -e ../script) && cp -a tree plain && "
          "rm -r tree/* && cp -a before/* tree");
    const cJSON *steps = recorded_run(script);
    shell("diff -r plain tree >&2");
    return steps;
}
