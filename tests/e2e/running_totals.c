/* Totals that are kept by adding and subtracting never drift from those of a fresh fold. */
#include "support/daemon.h"
#include "support/tiny_trace.h"

#include <stdio.h>

enum { MOST_SPANS = 24, UNITS = 8, PHASE_US = 400000 };

struct span_kind_sample {
    const char *event;
    const char *details[4];
};

struct drawing {
    uint64_t *seed;
    VECTOR(struct tiny_span) spans;
};

/* Each span lies inside one of those still open, after the last that closed. Few names make much recursion,
 * and round times make ties, on both sides of the time from which totals are indexed. */
static void draw_tree(struct drawing *drawing, const struct span_kind_sample *sample, int64_t now_us)
{
    int64_t ends_us[MOST_SPANS + 1] = {now_us + PHASE_US};
    size_t depth = 0;
    for (uint64_t left = random_below(drawing->seed, MOST_SPANS); left > 0; left--) {
        while (depth > 0 && random_below(drawing->seed, 2))
            now_us = ends_us[depth--];
        const int64_t steps = (ends_us[depth] - now_us) / 10000;
        if (steps == 0)
            continue;
        const int64_t duration_us = 10000 * (1 + (int64_t)random_below(drawing->seed, (uint64_t)steps));
        const char *detail = sample->details[random_below(drawing->seed, COUNT_OF(sample->details))];
        VECTOR_PUSH(&drawing->spans, (struct tiny_span){sample->event, now_us, duration_us, detail});
        ends_us[++depth] = now_us + duration_us;
    }
}

static const char *random_trace(uint64_t *seed)
{
    static const struct span_kind_sample samples[] = {
        {"Source", {"/p/a.h", "/p/x/b.h", "/p/x/../a.h", "/q/c.h"}},
        {"InstantiateClass", {"A<int>", "A<char>", "n::B<(lambda at /p/x/b.h:1:2)>", "n::C<A<int>>"}},
        {"SROAPass", {"_Z1fv", "_ZN1n1gEv", "(_Z1fv, h, _ZN1n1gEv)", "__cxx_global_var_init"}}};
    static const char *const sources[] = {"/p/x/one.cpp", "/p/x/two.cpp", "/p/x/y/three.cpp", "/p/four.cpp"};
    const struct tiny_span phases[] = {
        PHASES(PHASE_US, PHASE_US + 100),
        {"OptModule", INT64_C(2) * PHASE_US, 100, sources[random_below(seed, COUNT_OF(sources))]}};
    struct drawing drawing = {.seed = seed};
    for (size_t i = 0; i < COUNT_OF(phases); i++)
        VECTOR_PUSH(&drawing.spans, phases[i]);
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        draw_tree(&drawing, &samples[i], i == 2 ? PHASE_US : 0);
    VECTOR_PUSH(&drawing.spans, (struct tiny_span){0});
    return tiny_trace(arena_adopt(&scratch, drawing.spans.items), clock_epoch_us());
}

static const char *random_path(uint64_t *seed)
{
    const int unit = (int)random_below(seed, UNITS);
    return arena_format(&scratch, "build/%d/%d.json", unit % 3, unit);
}

/* Those that need a file which is not there do nothing. */
static void change_something(uint64_t *seed)
{
    const char *path = random_path(seed);
    const uint64_t choice = random_below(seed, 20);
    if (choice < 10)
        write_text(path, random_trace(seed));
    else if (choice < 13)
        (void)remove(path);
    else if (choice < 14)
        write_bytes(path, random_trace(seed), 100);
    else if (choice < 16)
        (void)rename(path, random_path(seed));
    else if (choice < 17)
        attempt("cp %s %s", path, random_path(seed));
    else if (choice < 18)
        shell("rm -rf build/%d", (int)random_below(seed, 3));
    else
        shell(choice == 18 ? "buildtally stop" : "buildtally status");
}

/* A filter that takes every unit is answered by a fold, and none by the running totals. */
static void assert_totals_equal_a_fold(void)
{
    shell("all() { for question in headers templates functions passes; do for n in 0 2; do "
          "buildtally -C build $question -n $n \"$@\" 2>/dev/null || return; done; done; }; "
          "all --json >kept && all --json --in '*' >folded && diff kept folded");
}

START_TEST(totals_survive_any_changes)
{
    uint64_t seed = 1;
    shell("mkdir build && buildtally watch build");
    for (int64_t round = 0; round < scaled(20, 1000); round++) {
        for (uint64_t changes = 1 + random_below(&seed, 8); changes > 0; changes--)
            change_something(&seed);
        write_text(random_path(&seed), random_trace(&seed));
        assert_totals_equal_a_fold();
        assert_equals_fresh_scan("build");
    }
    shell("rm -r build");
    ck_assert_str_eq(database_query("build",
                                    "SELECT (SELECT count(*) FROM headers), (SELECT count(*) FROM "
                                    "templates), (SELECT count(*) FROM symbols), count(*) FROM passes"),
                     "0|0|0|0");
}
END_TEST

SUITE("running totals", totals_survive_any_changes)
