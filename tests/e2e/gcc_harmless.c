/* The GCC plugin never breaks or changes a compile. */
#include "support/daemon.h"
#include "support/gcc.h"

#include "buildtally/file.h"

#include <sys/mount.h>

/* Enough instantiation for dozens of samples, with every kind of template argument. */
static const char templates[] =
    "#include <stddef.h>\n"
    "namespace { enum class E { a }; struct S { int m; int f(int) const { return 1; } }; int global; }\n"
    "template <int N, class... T> struct Deep : Deep<N - 1, T...> {\n"
    "  Deep() {}\n  template <class U> operator U *() const { return nullptr; }\n"
    "  int sum() { return N + Deep<N - 1, T...>::sum() + [] { return N; }(); } };\n"
    "template <class... T> struct Deep<0, T...> { int sum() { return 0; } };\n"
    "template <auto...> struct Values {};\ntemplate <template <auto...> class> struct Wrap {};\n"
    "int use() { auto lambda = [] {};\n"
    "  return Deep<150, int S::*, int (S::*)(int) const, void (*)(int, ...), char (&)[2], decltype(lambda),\n"
    "              decltype(nullptr), Values<-1, true, E::a, &global, &S::m, nullptr>, "
    "Wrap<Values>>().sum(); }\n";

static void write_sources(void)
{
    use_gcc_plugin();
    write_text("a.cpp", templates);
    write_text("c.c", "#include <stdio.h>\nint main(void) { return puts(\"hi\") < 0; }\n");
}

/* `command` makes the file `out`. The plugin's options go at its end. */
static void assert_same_with(const char *options, const char *command)
{
    const struct outcome plain = attempt("rm -f out plain; %s", command);
    shell("if [ -e out ]; then mv out plain; fi");
    const struct outcome traced = attempt("%s \"$PLUGIN\" %s", command, options);
    ck_assert_int_eq(traced.status, plain.status);
    ck_assert_str_eq(traced.out, plain.out);
    ck_assert_str_eq(traced.err, plain.err);
    shell(plain.status == 0 ? "cmp plain out" : "! test -e out");
}

static void assert_same_and_traced(const char *command)
{
    shell("rm -f trace");
    assert_same_with("-fplugin-arg-buildtally-trace=trace", command);
    shell("jq -e '.traceEvents[] | select(.name == \"Total Frontend\")' trace");
}

START_TEST(the_object_is_the_same_to_the_byte)
{
    write_sources();
    assert_same_and_traced("g++-12 -O1 -g -frecord-gcc-switches -c a.cpp -o out");
    assert_same_and_traced("g++-12 -flto -frandom-seed=1 -g -c a.cpp -o out");
    assert_same_and_traced("g++-12 --param ggc-min-expand=5 --param ggc-min-heapsize=0 -c a.cpp -o out");
    assert_same_and_traced("gcc-12 -O2 -g3 -S c.c -o out");
}
END_TEST

START_TEST(a_link_with_lto_loads_it_and_leaves_the_trace_alone)
{
    write_sources();
    assert_same_and_traced("gcc-12 -O2 -flto c.c -o out");
    shell("./out");
}
END_TEST

START_TEST(a_precompiled_header_serves_with_and_without_it)
{
    write_sources();
    write_text("user.cpp",
               "#include \"p.h\"\n#include \"late.h\"\nint more() { return Deep<50>().sum(); }\n");
    write_text("late.h", "struct Late {};\n");
    shell("cp a.cpp p.h && g++-12 \"$PLUGIN\" -c p.h -o p.h.gch && test -s p.h.json && echo '#error' >p.h");
    assert_same_and_traced("g++-12 -Winvalid-pch -c user.cpp -o out");
    shell("g++-12 \"$PLUGIN\" -fplugin-arg-buildtally-granularity=0 -c user.cpp && grep -q late.h user.json");
}
END_TEST

START_TEST(modules_are_made_and_imported)
{
    write_sources();
    write_text("m.cpp", "export module m;\nexport template <int N> int deep() {\n"
                        "  if constexpr (N > 0) return deep<N - 1>() + 1; else return 0; }\n");
    write_text("user.cpp", "import m;\nint use() { return deep<400>(); }\n");
    assert_same_and_traced("g++-12 -std=c++20 -fmodules-ts -c m.cpp -o out");
    assert_same_and_traced("g++-12 -std=c++20 -fmodules-ts -c user.cpp -o out");
}
END_TEST

START_TEST(ccache_still_hits)
{
    write_sources();
    shell("export CCACHE_DIR=$PWD/cache; gcc-12 -g -c c.c -o plain && for run in 1 2; do "
          "ccache gcc-12 -g \"$PLUGIN\" -c c.c && cmp c.o plain && test -s c.json || exit; done; "
          "ccache --print-stats | grep -P '^direct_cache_hit\\t1$'");
}
END_TEST

START_TEST(a_failed_compile_reads_the_same_and_leaves_no_trace)
{
    static const char *const faults[] = {"int x = Deep<9, void>().missing;", "#include \"missing.h\"",
                                         "int y = Deep<-1>().sum();", "static void unused() {}"};
    write_sources();
    shell("gcc-12 \"$PLUGIN\" -c c.c");
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        write_text("bad.cpp", arena_format(&scratch, "%s%s\n", templates, faults[i]));
        shell("cp c.json out.json");
        assert_same_with("", "g++-12 -Werror=unused-function -c bad.cpp -o out");
        shell("! test -e out && ! test -e out.json");
    }
}
END_TEST

START_TEST(what_makes_no_object_writes_no_trace)
{
    write_sources();
    assert_same_with("-fplugin-arg-buildtally-trace=named.json", "g++-12 -E a.cpp -o out");
    assert_same_with("", "gcc-12 -M c.c -o out");
    shell("gcc-12 \"$PLUGIN\" -fsyntax-only c.c && gcc-12 \"$PLUGIN\" -c c.c -o /dev/null");
    ck_assert_str_eq(shell("find . -name '*.json'"), "");
}
END_TEST

START_TEST(a_trace_that_cannot_be_written_is_done_without)
{
    static const char *const paths[] = {"missing/trace", "folder", "locked/trace", "pipe", "c.c", ""};
    write_sources();
    shell("mkdir folder && mkdir -m 500 locked && mkfifo pipe && cp c.c c.kept");
    obey_permissions();
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        assert_same_with(arena_format(&scratch, "-fplugin-arg-buildtally-trace=%s", paths[i]),
                         "gcc-12 -c c.c -o out");
    shell("cmp c.c c.kept && test -p pipe && ! test -e locked/trace");
    /* The object fits in this limit, and the trace does not. */
    assert_same_with("", "ulimit -f 4; gcc-12 -c c.c -o out");
    ck_assert(!file_exists("out.json"));
}
END_TEST

START_TEST(a_file_of_the_users_with_the_traces_name_is_kept)
{
    write_sources();
    write_text("c.json", "{\"mine\": 1}");
    shell("gcc-12 \"$PLUGIN\" -c c.c && ! gcc-12 \"$PLUGIN\" -Dputs=@ -c c.c");
    ck_assert_str_eq(read_text("c.json"), "{\"mine\": 1}");
}
END_TEST

START_TEST(a_full_disk_leaves_no_half_trace)
{
    if (!enter_private_namespaces())
        return;
    write_sources();
    shell("mkdir full");
    ck_assert_int_eq(mount("tmpfs", "full", "tmpfs", 0, "size=4k"), 0);
    assert_same_with("-fplugin-arg-buildtally-trace=full/trace", "gcc-12 -c c.c -o out");
    ck_assert(!file_exists("full/trace"));
    ck_assert_int_eq(umount("full"), 0);
}
END_TEST

/* No source makes a sample meet a half-built tree on demand, so the sampler gets a function that faults. */
START_TEST(a_fault_in_a_sample_is_survived_and_any_other_is_the_compilers)
{
    write_text("host.cc", "#include \"sampler.cc\"\n"
                          "static volatile int samples, *volatile nowhere;\n"
                          "int main() {\n"
                          "  signal(SIGSEGV, [](int) { _exit(samples >= 3 ? 42 : 1); });\n"
                          "  buildtally::sampler_start([] { samples = samples + 1; (void)*nowhere; });\n"
                          "  while (samples < 3) {}\n"
                          "  return *nowhere; }\n");
    shell("g++-12 -fno-rtti -I'" SOURCE_DIR "/plugin' -isystem \"$(g++-12 -print-file-name=plugin)/include\" "
          "host.cc -o host");
    ck_assert_int_eq(attempt("./host").status, 42);
}
END_TEST

SUITE("the GCC plugin does no harm", the_object_is_the_same_to_the_byte,
      a_link_with_lto_loads_it_and_leaves_the_trace_alone, a_precompiled_header_serves_with_and_without_it,
      modules_are_made_and_imported, ccache_still_hits, a_failed_compile_reads_the_same_and_leaves_no_trace,
      what_makes_no_object_writes_no_trace, a_trace_that_cannot_be_written_is_done_without,
      a_file_of_the_users_with_the_traces_name_is_kept, a_full_disk_leaves_no_half_trace,
      a_fault_in_a_sample_is_survived_and_any_other_is_the_compilers)
