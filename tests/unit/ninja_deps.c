#include "support/suite.h"

#include "buildtally/file.h"
#include "formats/ninja/ninja_deps.h"
#include "os/process.h"

#include <stdio.h>

static struct ninja_deps deps;
static struct error err;

static void update(void)
{
    ck_assert_msg(ninja_deps_update(&deps, ".ninja_deps", &err), "%s", err.message);
}

static const char *inputs_of(const char *output)
{
    struct ninja_record record;
    if (!ninja_deps_find(&deps, output, &record))
        return "none";
    struct buffer out = {0};
    for (size_t i = 0; i < record.input_count; i++) {
        const struct slice path = ninja_deps_path(&deps, record.inputs[i]);
        buffer_format(&out, "[%.*s]", (int)path.length, path.bytes);
    }
    return arena_adopt(&scratch, buffer_text(&out));
}

static void ninja(const char *first, const char *second)
{
    struct buffer output = {0};
    ck_assert_msg(process_capture((const char *[]){"ninja", "-C", test_directory(), first, second, NULL},
                                  environment_of_process(&scratch), &output, &err),
                  "%s", err.message);
    free(output.items);
    update();
}

static void build(const char *source)
{
    write_text("build.ninja", "rule cc\n command = cc -MMD -MF $out.d -nostdinc -c $in -o $out\n deps = "
                              "gcc\n depfile = $out.d\nbuild a.o: cc a.c\n");
    write_text("caf\u00E9 x.h", "");
    write_text("b.h", "");
    write_text("a.c", source);
    (void)remove("a.o");
    ninja("a.o", NULL);
}

START_TEST(follows_what_ninja_appends_and_replaces)
{
    update();
    ck_assert_str_eq(inputs_of("a.o"), "none");
    build("#include \"caf\u00E9 x.h\"\n");
    ck_assert_str_eq(inputs_of("a.o"), "[a.c][caf\u00E9 x.h]");
    ck_assert_str_eq(inputs_of("a.c"), "none");
    const uint32_t generation = deps.generation;
    build("#include \"b.h\"\n");
    ck_assert_str_eq(inputs_of("a.o"), "[a.c][b.h]");
    ck_assert_uint_eq(deps.generation, generation);

    struct stat status;
    struct ninja_record record;
    ck_assert(stat("a.o", &status) == 0 && ninja_deps_find(&deps, "a.o", &record));
    ck_assert_int_eq(record.mtime_ns, file_mtime_ns(&status));

    ninja("-t", "recompact");
    ck_assert_str_eq(inputs_of("a.o"), "[a.c][b.h]");
    ck_assert_uint_eq(deps.generation, generation + 1);
    ck_assert_int_eq(remove(".ninja_deps"), 0);
    update();
    ck_assert_str_eq(inputs_of("a.o"), "none");
    ck_assert_uint_eq(deps.generation, generation + 2);
}
END_TEST

START_TEST(record_counts_only_once_it_is_whole)
{
    build("#include \"b.h\"\n");
    struct buffer whole = {0};
    ck_assert(file_read(".ninja_deps", 0, &whole, &err));
    for (size_t length = 0; length <= whole.count; length++) {
        write_bytes(".ninja_deps", whole.items, length);
        update();
        ck_assert_str_eq(inputs_of("a.o"), length < whole.count ? "none" : "[a.c][b.h]");
    }
    free(whole.items);
}
END_TEST

static void write_version_3(const char *output, uint32_t input)
{
    uint32_t words[] = {0, 0, 0, 3, 8, 0, ~0U, 0x8000000C, 0, 7, input};
    memcpy(words, "# ninjadeps\n", 3 * sizeof *words);
    memcpy(&words[5], output, sizeof *words);
    write_bytes(".ninja_deps", words, sizeof words);
    update();
}

START_TEST(file_rewritten_in_place_is_read_again)
{
    write_version_3("a.o", 0);
    struct ninja_record record;
    ck_assert(ninja_deps_find(&deps, "a.o", &record));
    ck_assert_int_eq(record.mtime_ns, 7000000000);
    write_version_3("b.o", 0);
    ck_assert_str_eq(inputs_of("a.o"), "none");
    ck_assert_str_eq(inputs_of("b.o"), "[b.o]");
}
END_TEST

START_TEST(nonsense_is_not_believed)
{
    write_version_3("a.o", 1);
    ck_assert_str_eq(inputs_of("a.o"), "none");
    write_text(".ninja_deps", "# ninjadeps\nfrom the future");
    ck_assert(!ninja_deps_update(&deps, ".ninja_deps", &err));
    ck_assert_contains(err.message, "version 3 or 4");
}
END_TEST

SUITE("ninja deps", follows_what_ninja_appends_and_replaces, record_counts_only_once_it_is_whole,
      file_rewritten_in_place_is_read_again, nonsense_is_not_believed)
