#include "support/suite.h"

#include "formats/step_record.h"

static const char *sample(const char *name)
{
    return read_text(fixture_path(arena_format(&scratch, "step_records/%s.step", name)));
}

static struct step_record parse(const char *text)
{
    struct step_record record;
    struct error err = {0};
    ck_assert_msg(step_record_parse(&record, slice_of(text), &scratch, &err), "%s", err.message);
    return record;
}

START_TEST(every_member_is_read_exactly)
{
    const struct step_record traced = parse(sample("traced"));
    ck_assert_str_eq(traced.directory, "/p/build");
    ck_assert_int_eq(traced.arguments.count, 4);
    ck_assert_str_eq(traced.arguments.items[1], "-DA=\"b c\"");
    ck_assert_int_eq(traced.began_us, 1798909383000001);
    ck_assert_int_eq(traced.ended_us, 1798909383250002);
    ck_assert_int_eq(traced.cpu_us, 240000);
    ck_assert_int_eq(traced.peak_bytes, 5000000000);
    ck_assert_int_eq(traced.traces.count, 2);
    ck_assert_str_eq(traced.traces.items[1], "/s/1-2.4.json");
    ck_assert_str_eq(traced.depfile, "/s/1-2.d");
    ck_assert(!traced.is_cached && !traced.launcher && !traced.note);

    const struct step_record cached = parse(sample("cached"));
    ck_assert(cached.is_cached && !cached.depfile && !cached.traces.count);
    ck_assert_str_eq(cached.launcher, "ccache");
    ck_assert_str_eq(cached.note, "ccache had the object");
}
END_TEST

START_TEST(a_record_that_is_cut_short_is_refused)
{
    const char *text = sample("traced");
    for (size_t length = 0; length <= (size_t)(strrchr(text, '}') - text); length++) {
        struct step_record record;
        struct error err = {0};
        ck_assert(!step_record_parse(&record, (struct slice){text, length}, &scratch, &err));
        ck_assert_int_eq(err.code, ERROR_BAD_INPUT);
    }
}
END_TEST

START_TEST(a_bad_member_is_named)
{
    static const char *const edits[][3] = {
        {"\"/p\"", "\"p\"", "'directory'"},
        {"[\"cc\",\"-c\",\"a.c\"]", "[]", "'arguments'"},
        {"\"-c\"", "7", "'arguments'"},
        {"\"began_us\":1", "\"began_us\":3", "'ended_us'"},
        {"\"cpu_us\":3", "\"cpu_us\":-3", "'cpu_us'"},
        {"\"peak_bytes\":4", "\"peak_bytes\":1e99", "'peak_bytes'"},
        {"\"status\":0", "\"status\":256", "'status'"},
        {"true", "1", "'cached'"},
        {"\"traces\":[]", "\"traces\":[\"a.json\"]", "'traces'"},
        {"\"depfile\":null,", "", "'depfile'"},
    };
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        struct step_record record;
        struct error err = {0};
        const char *text = text_replace_all(sample("cached"), edits[i][0], edits[i][1], &scratch);
        ck_assert(!step_record_parse(&record, slice_of(text), &scratch, &err));
        ck_assert_contains(err.message, edits[i][2]);
    }
}
END_TEST

SUITE("step_record", every_member_is_read_exactly, a_record_that_is_cut_short_is_refused,
      a_bad_member_is_named)
