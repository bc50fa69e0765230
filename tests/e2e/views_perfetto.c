#include "support/tiny_trace.h"
#include "support/user.h"

/* A complete event. */
struct box {
    int64_t track, start_us, end_us;
    const char *name, *category;
};

struct boxes {
    struct box *items;
    size_t count, capacity;
};

/* Asserts that there are only complete events and labels. */
static struct boxes export_boxes(const char *options)
{
    cJSON *trace = cJSON_Parse(shell("buildtally -C build export perfetto -o - %s", options));
    struct boxes boxes = {0};
    const cJSON *event = NULL;
    ck_assert_ptr_nonnull(trace);
    cJSON_ArrayForEach (event, json_at(trace, "traceEvents")) {
        if (text_same(json_string(event, "ph"), "M"))
            continue;
        ck_assert_str_eq(json_string(event, "ph"), "X");
        const int64_t start_us = json_integer(event, "ts");
        VECTOR_PUSH(&boxes,
                    (struct box){json_integer(event, "tid"), start_us, start_us + json_integer(event, "dur"),
                                 arena_string(&scratch, json_string(event, "name")),
                                 arena_string(&scratch, json_string(event, "cat"))});
    }
    cJSON_Delete(trace);
    arena_adopt(&scratch, boxes.items);
    return boxes;
}

static bool holds(const struct box *outer, const struct box *inner)
{
    return outer->track == inner->track && outer->start_us <= inner->start_us &&
           inner->end_us <= outer->end_us;
}

/* Viewers drop an event that sticks out of the one before it on its track. */
static void assert_all_nest(struct boxes boxes)
{
    VECTOR(const struct box *) open = {0};
    for (const struct box *box = boxes.items; box < VECTOR_END(&boxes); box++) {
        while (open.count && (open.items[open.count - 1]->track != box->track ||
                              open.items[open.count - 1]->end_us <= box->start_us))
            open.count--;
        ck_assert_msg(!open.count || holds(open.items[open.count - 1], box), "'%s' sticks out", box->name);
        VECTOR_PUSH(&open, box);
    }
    free(open.items);
}

static const struct box *find(struct boxes boxes, const char *name)
{
    for (size_t i = 0; i < boxes.count; i++)
        if (text_same(boxes.items[i].name, name))
            return &boxes.items[i];
    return NULL;
}

static int64_t length_us(const struct box *box)
{
    ck_assert_ptr_nonnull(box);
    return box->end_us - box->start_us;
}

START_TEST(each_compile_lies_inside_its_step_of_ninja)
{
    write_text("CMakeLists.txt",
               "cmake_minimum_required(VERSION 3.22)\nproject(p CXX)\nadd_executable(app a.cpp b.cpp)\n");
    write_text("a.h", "#include <vector>\n");
    write_text("b.h", "#include <utility>\n");
    write_text("a.cpp", "#include \"a.h\"\nint main() {}\n");
    write_text("b.cpp", "#include \"b.h\"\n");
    shell(CMAKE_WITH_TRACES " -B build -G Ninja && ninja -C build -j2");
    const struct boxes boxes = export_boxes("");
    const cJSON *steps = json_at(ask("-C build timeline"), "rows");
    const cJSON *step = NULL;
    ck_assert_int_eq(cJSON_GetArraySize(steps), 3);
    cJSON_ArrayForEach (step, steps) {
        ck_assert_int_eq(length_us(find(boxes, json_string(step, "name"))),
                         json_integer(step, "duration_us"));
        ck_assert_int_eq(find(boxes, json_string(step, "name"))->start_us, json_integer(step, "start_us"));
    }
    assert_all_nest(boxes);
    ck_assert_int_eq(length_us(find(boxes, "a.h")),
                     json_integer(json_row(ask("headers --project"), "rows", "a.h"), "total_us"));
    ck_assert(holds(find(boxes, "a.cpp"), find(boxes, "a.h")) &&
              holds(find(boxes, "b.cpp"), find(boxes, "b.h")));
    ck_assert_str_eq(find(boxes, "a.h")->category, "Source");
    ck_assert_ptr_null(find(export_boxes("--in b.cpp"), "a.h"));

    shell("touch b.cpp && ninja -C build");
    ck_assert_int_eq(json_integer(ask("export perfetto --since 1h -o out"), "steps"), 4);
}
END_TEST

START_TEST(a_compile_starts_where_its_clock_says_and_a_later_one_follows_the_run)
{
    const int64_t run_us = INT64_C(1700000000000000);
    write_text("build/.ninja_log", "# ninja log v6\n100\t600\t1700000000100000000\ta.o\t1\n");
    write_text("build/a.json", plain_trace(400000, run_us + 150000));
    ck_assert_int_eq(find(export_boxes(""), "ExecuteCompiler")->start_us, 150000);

    write_text("build/a.json", plain_trace(300000, run_us + 60000000));
    const struct boxes boxes = export_boxes("--since 2020-01-01");
    ck_assert_int_eq(length_us(find(boxes, "ExecuteCompiler")), 400000);
    ck_assert_int_gt(boxes.items[boxes.count - 1].start_us, 600000);
}
END_TEST

START_TEST(everything_nests_for_every_version_of_clang_and_lld)
{
    shell("cp -r '%s' build", fixture_path("traces"));
    const struct boxes boxes = export_boxes("");
    ck_assert_uint_gt(boxes.count, 1000);
    assert_all_nest(boxes);
}
END_TEST

START_TEST(a_crossing_parser_span_gives_way_to_the_header)
{
    WRITE_TRACE("build/a.json", PHASES(1000, 10), {"ParseClass", 0, 150, "Before"},
                {"Source", 100, 400, "/a.h"}, {"ParseClass", 450, 200, "After"},
                {"ParseClass", 700, 200, "Around"}, {"Source", 750, 100, "/b.h"});
    const struct boxes boxes = export_boxes("");
    ck_assert_int_eq(length_us(find(boxes, "/a.h")), 400);
    ck_assert_int_eq(length_us(find(boxes, "ParseClass Before")), 100);
    ck_assert_int_eq(length_us(find(boxes, "ParseClass After")), 50);
    ck_assert(holds(find(boxes, "ParseClass Around"), find(boxes, "/b.h")));
}
END_TEST

START_TEST(without_ninja_the_traces_place_themselves_and_pauses_shrink)
{
    const int64_t now_us = clock_epoch_us();
    write_text("build/a.json", plain_trace(5000, now_us - 9000000000));
    write_text("build/b.json", plain_trace(5000, now_us - 8999998000));
    write_text("build/c.json", plain_trace(5000, now_us));
    const struct boxes boxes = export_boxes("");
    ck_assert_int_eq(find(boxes, "b.json")->start_us, 2000);
    ck_assert_int_ne(find(boxes, "b.json")->track, find(boxes, "a.json")->track);
    ck_assert_int_eq(find(boxes, "c.json")->start_us, 7000 + 1000000);
    ck_assert_ptr_nonnull(find(boxes, "plain()"));

    ck_assert_contains(attempt("buildtally -C build export perfetto -n 10 -o out").err,
                       "spans under 0.5 ms are left out");
    ck_assert_uint_eq(export_boxes("-n 10").count, 3 + 9);
}
END_TEST

SUITE("perfetto", a_compile_starts_where_its_clock_says_and_a_later_one_follows_the_run,
      each_compile_lies_inside_its_step_of_ninja, everything_nests_for_every_version_of_clang_and_lld,
      a_crossing_parser_span_gives_way_to_the_header,
      without_ninja_the_traces_place_themselves_and_pauses_shrink)
