#include "arguments.h"
#include "support/suite.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static struct request parse(const char *const *words)
{
    struct request request;
    struct error err = {0};
    enum intent intent = INTENT_VERSION;
    ck_assert_msg(arguments_parse(words, &intent, &request, &scratch, &err), "%s", err.message);
    ck_assert_int_eq(intent, INTENT_COMMAND);
    return request;
}

static const char *refusal(const char *const *words)
{
    struct request request;
    struct error err = {0};
    enum intent intent = INTENT_COMMAND;
    ck_assert(!arguments_parse(words, &intent, &request, &scratch, &err));
    ck_assert_int_eq(err.code, ERROR_USAGE);
    return arena_format(&scratch, "%s / %s", err.message, err.hint);
}

START_TEST(every_spelling_and_order_means_the_same)
{
    const char *const *const lines[] = {
        WORDS("-C", "out", "headers", "-n", "5", "vec", "--project"),
        WORDS("headers", "-Cout", "-n5", "--project", "vec"),
        WORDS("--project", "--limit=5", "--directory", "out", "headers", "--", "vec"),
    };
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        const struct request request = parse(lines[i]);
        ck_assert_int_eq(request.command, COMMAND_HEADERS);
        ck_assert_str_eq(request.options[OPTION_DIRECTORY], "out");
        ck_assert_str_eq(request.options[OPTION_LIMIT], "5");
        ck_assert_str_eq(request.options[OPTION_PROJECT], "");
        ck_assert_uint_eq(request.argument_count, 1);
        ck_assert_str_eq(request.arguments[0], "vec");
    }
}
END_TEST

START_TEST(dashes_can_be_arguments_and_values)
{
    ck_assert_str_eq(parse(WORDS("show", "--", "--help")).arguments[0], "--help");
    ck_assert_str_eq(parse(WORDS("report", "-o", "-")).options[OPTION_OUTPUT], "-");
    ck_assert_str_eq(parse(WORDS("units", "--in=a=b")).options[OPTION_IN], "a=b");
}
END_TEST

START_TEST(run_leaves_its_command_alone)
{
    const struct request request = parse(WORDS("run", "--json", "ninja", "-C", "out", "--help", "--"));
    ck_assert_int_eq(request.command, COMMAND_RUN);
    ck_assert_ptr_null(request.options[OPTION_DIRECTORY]);
    ck_assert_uint_eq(request.argument_count, 5);
    ck_assert_str_eq(request.arguments[4], "--");
    ck_assert_ptr_null(request.arguments[5]);
}
END_TEST

START_TEST(help_can_be_asked_for_in_any_way)
{
    const char *const *const lines[] = {WORDS("help", "show"), WORDS("-h", "show"),
                                        WORDS("show", "a", "b", "-n3", "--help")};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        const struct request request = parse(lines[i]);
        ck_assert_int_eq(request.command, COMMAND_HELP);
        ck_assert_uint_eq(request.argument_count, 1);
        ck_assert_str_eq(request.arguments[0], "show");
    }
    ck_assert_uint_eq(parse(WORDS("--help")).argument_count, 0);
}
END_TEST

START_TEST(mistakes_are_named)
{
    ck_assert_contains(refusal(WORDS("haeders")), "did you mean 'headers'?");
    ck_assert_contains(refusal(WORDS("--jsno", "units")), "did you mean '--json'?");
    ck_assert_contains(refusal(WORDS("-z", "units")), "unknown option '-z' / 'buildtally help COMMAND'");
    ck_assert_contains(refusal(WORDS("units", "-n")), "'-n' needs N");
    ck_assert_contains(refusal(WORDS("units", "--json=yes")), "--json takes no value");
    ck_assert_contains(refusal(WORDS("units", "--json", "--format=csv")), "only one of");
    ck_assert_contains(refusal(WORDS("units", "--verify=1")), "'units' has no option '--verify'");
    ck_assert_contains(refusal(WORDS("export", "db")), "'export' needs -o FILE");
    ck_assert_contains(refusal(WORDS("-C", "out")), "no command");
}
END_TEST

SUITE("client arguments", every_spelling_and_order_means_the_same, dashes_can_be_arguments_and_values,
      run_leaves_its_command_alone, help_can_be_asked_for_in_any_way, mistakes_are_named)
