/* What the GCC plugin's traces say. They hold CPU time, and each planted cost is many times its rivals. */
#include "support/gcc.h"

/* `line` is repeated, with its number in place of each #. */
static const char *lines(const char *before, const char *line, int count, const char *after)
{
    struct buffer text = {0};
    buffer_add_text(&text, before);
    for (int i = 0; i < count; i++)
        buffer_add_text(&text, text_replace_all(line, "#", arena_format(&scratch, "%d", i), &scratch));
    buffer_add_text(&text, after);
    return arena_adopt(&scratch, buffer_text(&text));
}

static void write_slow_header(const char *path)
{
    write_text(path,
               lines("", "struct S# { int a, b; int sum(int c) const { return a * c + b; } };\n", 1500, ""));
}

/* Slow is instantiated where it is used, and late() only at the end of the unit. */
static void write_slow_template(void)
{
    write_text("library.h",
               "#pragma once\nnamespace lib { inline namespace v1 {\n"
               "template <class T> struct Quick { T value; };\n"
               "constexpr int spin(int n) { int s = 0; for (int i = 0; i < n; i++) s ^= i; return s; }\n"
               "template <class T, int N> struct Slow { static_assert(spin(N) >= 0); };\n"
               "template <int N> int late() { constexpr int s = spin(N); return s; }\n} }\n");
}

static const char *top(const char *ranking)
{
    return json_string(ask("-C build %s", ranking), "rows.0.name");
}

static int64_t time_of(const cJSON *ranking, const char *name, const char *key)
{
    const cJSON *row = json_row(ranking, "rows", name);
    return row ? json_integer(row, key) : 0;
}

static void compile(const char *driver, const char *source)
{
    use_gcc_plugin();
    shell("git init -q && mkdir -p build && cd build && %s \"$PLUGIN\" -MD -c ../%s", driver, source);
}

START_TEST(a_slow_header_template_and_function_come_out_on_top)
{
    write_slow_header("slow.h");
    write_slow_template();
    write_text("outer.h", "#include \"slow.h\"\n");
    write_text("a.cpp", lines("#include \"library.h\"\n#include \"outer.h\"\n"
                              "lib::Quick<int> quick;\nlib::Slow<const lib::Quick<char> *, 120000> slow;\n"
                              "int quick_function() { return 1; }\nvoid slow_function(volatile int *p) {\n",
                              "if (p[#] > p[1]) p[2] = p[#] * 7;\n", 300, "}\n"));
    compile("g++-12 -O2", "a.cpp");
    ck_assert_str_eq(top("headers --sort self"), "slow.h");
    const cJSON *headers = ask("-C build headers");
    ck_assert_int_ge(time_of(headers, "outer.h", "total_us"), time_of(headers, "slow.h", "total_us"));
    ck_assert_str_eq(top("templates"), "lib::Slow<const lib::Quick<char> *, 120000>");
    ck_assert_str_eq(top("functions"), "slow_function(int volatile*)");
    ck_assert_ptr_nonnull(json_row(ask("-C build passes -n 0"), "rows", "RtlCombinePass"));
    ck_assert_ptr_null(json_row(ask("-C build passes -n 0"), "rows", "IpaSimdclonePass"));
    ck_assert_str_eq(top("units"), "a.cpp");
    shell("grep -q '\"name\":\"gcc-12\\.' build/a.json");
}
END_TEST

START_TEST(c_has_headers_and_functions_too)
{
    write_text("quick.h", "int quick(void);\n");
    write_text("slow.h", lines("", "static inline int f#(int a) { return a * # + 1; }\n", 3000, ""));
    write_text("a.c", lines("#include \"quick.h\"\n#include \"slow.h\"\nint quick(void) { return 1; }\n"
                            "void slow(volatile int *p) {\n",
                            "if (p[#] > p[1]) p[2] = p[#] * 7;\n", 300, "}\n"));
    compile("gcc-12 -O2", "a.c");
    ck_assert_str_eq(top("headers"), "slow.h");
    ck_assert_str_eq(top("functions"), "slow");
}
END_TEST

START_TEST(work_is_billed_to_the_header_that_asks_for_it)
{
    write_slow_template();
    write_text("defers.h", "inline int asks() { return lib::late<120000>(); }\n");
    write_text("calls_no_hook.h", "static_assert(lib::spin(120001) >= 0);\n");
    write_text("last.h", "int last;\n");
    write_text("a.cpp", "#include \"library.h\"\n#include \"defers.h\"\n#include \"calls_no_hook.h\"\n"
                        "#include \"last.h\"\nint use() { return asks(); }\n");
    compile("g++-12", "a.cpp");
    const cJSON *headers = ask("-C build headers");
    const int64_t rest_us =
        time_of(headers, "library.h", "total_us") + time_of(headers, "last.h", "total_us");
    ck_assert_int_gt(time_of(headers, "defers.h", "total_us"), 3 * rest_us);
    ck_assert_int_gt(time_of(headers, "calls_no_hook.h", "total_us"), 3 * rest_us);
    ck_assert_str_eq(top("templates"), "lib::late<120000>");
    for (const char *const *command = ANY_OF("templates", "summary", "show a.cpp", "show lib::late");
         *command; command++)
        ck_assert_contains(attempt("buildtally -C build %s", *command).err, "estimates from samples");
}
END_TEST

START_TEST(the_trace_is_named_as_clang_names_it)
{
    use_gcc_plugin();
    write_text("odd \"name\\.c", "int main(void) { return 0; }\n");
    shell("mkdir d && cp odd* a.c && for output in '-c -o d/x.o' '-c -o d/y.c.o' -c '-o d/app'; do "
          "gcc-12 \"$PLUGIN\" a.c $output || exit; done");
    ck_assert_str_eq(shell("echo *.json d/*.json"), "a.json d/app-a.json d/x.json d/y.c.json");
    shell("gcc-12 \"$PLUGIN\" -fplugin-arg-buildtally-trace=chosen -c odd*");
    ck_assert_contains(shell("jq -r '.traceEvents[].args.file // empty' chosen"), "/odd \"name\\.c");
}
END_TEST

static const char *counts(void)
{
    return shell("jq -c '[.traceEvents[] | select(.args.count) | [.name, .args.count]]' build/a.json");
}

static void build_again(const char *label)
{
    shell("touch a.cpp && buildtally -C build run -- ninja -C build && buildtally -C build mark %s", label);
}

START_TEST(diff_is_quiet_on_one_commit_and_finds_a_new_include)
{
    use_gcc_plugin();
    write_slow_header("slow.h");
    write_text("h.h", "#include <vector>\n");
    write_text("a.cpp", "#include \"h.h\"\nvoid f(std::vector<int> &v) { v.push_back(1); }\n");
    write_text("build/build.ninja",
               arena_format(&scratch,
                            "rule cxx\n  command = g++-12 '%s' -MD -MF $out.d -c $in -o $out\n"
                            "  depfile = $out.d\n  deps = gcc\nbuild a.o: cxx ../a.cpp\n",
                            getenv("PLUGIN")));
    shell("git init -q && git add *.h a.cpp && git commit -qm first");
    build_again("first");
    const char *first_counts = counts();
    ck_assert_contains(first_counts, "Total InstantiateClass");
    ck_assert_contains(first_counts, "Total InstantiateFunction");
    build_again("second");
    ck_assert_str_eq(counts(), first_counts);
    const cJSON *same = ask("-C build diff first second --max-time 1ms");
    ck_assert_str_eq(json_string(same, "verdict"), "unchanged");
    ck_assert_int_eq(json_length(same, "rows"), 0);

    shell("echo '#include \"slow.h\"' >>h.h");
    build_again("third");
    const cJSON *row = json_row(ask("-C build diff second third --max-time 0ms"), "rows", "slow.h");
    ck_assert_str_eq(json_string(row, "cause"), "include_added");
    ck_assert_int_gt(json_integer(row, "delta_us"), 0);
}
END_TEST

SUITE("GCC's traces", a_slow_header_template_and_function_come_out_on_top, c_has_headers_and_functions_too,
      work_is_billed_to_the_header_that_asks_for_it, the_trace_is_named_as_clang_names_it,
      diff_is_quiet_on_one_commit_and_finds_a_new_include)
