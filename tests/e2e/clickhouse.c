/* The commands and queries are those of docs/fleet.md, run against a server of the test's own. */
#include "support/manual.h"
#include "support/user.h"

#define HEADER "include/shop/money.h"

/* If the test fails first, Check ends the server with the rest of the test's process group. */
static void start_server(void)
{
    const int port = find_free_port();
    write_text(
        "server/config.xml",
        arena_format(
            &scratch,
            "<yandex><logger><level>information</level><console>1</console></logger>"
            "<listen_host>127.0.0.1</listen_host><tcp_port>%d</tcp_port><path>%s/server/data/</path>"
            "<mark_cache_size>5368709120</mark_cache_size><users_config>users.xml</users_config></yandex>",
            port, test_directory()));
    write_text("server/users.xml",
               "<yandex><profiles><default/></profiles><quotas><default/></quotas><users><default>"
               "<password/><profile>default</profile><quota>default</quota>"
               "<networks><ip>127.0.0.1</ip></networks></default></users></yandex>");
    /* So that the documented commands, which name no server, can reach only this one. */
    write_text("server/bin/clickhouse-client",
               arena_format(&scratch, "#!/bin/sh\nexec '%s' --host 127.0.0.1 --port %d \"$@\"\n",
                            shell("command -v clickhouse-client"), port));
    shell("chmod +x server/bin/clickhouse-client");
    ck_assert_int_eq(
        setenv("PATH", arena_format(&scratch, "%s/server/bin:%s", test_directory(), getenv("PATH")), true),
        0);
    shell("cd server; PATH=$PATH:/usr/sbin clickhouse-server --config-file=$PWD/config.xml >log 2>&1 & echo "
          "$! >pid");
    wait_until("grep -q 'Ready for connections' server/log || ! cat server/log");
}

static void stop_server(void)
{
    shell("kill $(<server/pid)");
    wait_until("! grep -qs '^State:.[^Z]' /proc/$(<server/pid)/status");
}

static const char *documented(const char *part)
{
    return manual_block("docs/fleet.md", part);
}

static const char *ask_server(const char *query)
{
    write_text("query.sql", query);
    return shell("clickhouse-client --format TabSeparatedRaw <query.sql");
}

static const char *as_lines(const cJSON *answer, const char *const *keys)
{
    struct buffer lines = {0};
    const cJSON *row = NULL;
    cJSON_ArrayForEach (row, json_at(answer, "rows"))
        for (const char *const *key = keys; *key; key++) {
            buffer_add_text(&lines, key > keys ? "\t" : lines.count ? "\n" : "");
            if (cJSON_IsString(json_at(row, *key)))
                buffer_add_text(&lines, json_string(row, *key));
            else
                buffer_format(&lines, "%lld", (long long)json_integer(row, *key));
        }
    ck_assert_uint_gt(lines.count, 0);
    return arena_adopt(&scratch, buffer_text(&lines));
}

static void assert_same_lines(const char *theirs, const char *ours)
{
    write_text("theirs.txt", theirs);
    write_text("ours.txt", ours);
    shell("diff <(sort theirs.txt) <(sort ours.txt)");
}

static void build_two_commits(void)
{
    write_text("CMakeLists.txt",
               "cmake_minimum_required(VERSION 3.22)\nproject(p CXX)\nadd_link_options(-fuse-ld=lld)\n"
               "include_directories(include)\nadd_library(p SHARED a.cpp \"b 'é'.cpp\")\n");
    write_text(HEADER, "#include <array>\ntemplate <char C> struct Money { virtual ~Money() {} };\n");
    write_text("a.cpp", "#include <shop/money.h>\nvoid *a() { return new Money<'\"'>; }\n");
    write_text("b 'é'.cpp", "#include <shop/money.h>\nvoid *b() { return new Money<'\\\\'>; }\n");
    shell("git init -q && git add . && git commit -qm first && " CMAKE_WITH_MODULE
          " -DBUILDTALLY_GRANULARITY=5 -B build -G Ninja && buildtally run -- ninja -C build && "
          "echo 'int more;' >>a.cpp && git commit -qam second && buildtally run -- ninja -C build");
}

static void assert_answers_equal_ours(void)
{
    static const char *const kinds[][2] = {
        {"header", "headers"}, {"template", "templates"}, {"pass", "passes"}, {"function", "functions"}};
    ck_assert_str_eq(ask_server(documented("all_us")),
                     as_lines(ask("headers --since 30d"),
                              (const char *const[]){"name", "total_us", "self_us", "units", NULL}));
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        assert_same_lines(ask_server(arena_format(
                              &scratch,
                              "SELECT name, sum(total_us), sum(self_us), sum(count) FROM buildtally FINAL "
                              "WHERE kind = '%s' GROUP BY name, symbol",
                              kinds[i][0])),
                          as_lines(ask("%s --since 30d -n 0", kinds[i][1]),
                                   (const char *const[]){"name", "total_us", "self_us", "count", NULL}));

    const char *trend = "";
    for (int build = 1; build <= 2; build++) {
        const cJSON *header = json_row(ask("headers --project --build @%d", build), "rows", HEADER);
        const cJSON *sums =
            ask("sql 'SELECT commit_id AS id, count(*) AS n, sum(c.total_us) AS us, max(peak_bytes) AS peak "
                "FROM builds JOIN compiles c USING (build) WHERE build = %d AND NOT is_link'",
                build);
        trend = arena_format(&scratch, "%s%s\t%lld\n", trend,
                             as_lines(sums, (const char *const[]){"id", "n", "us", "peak", NULL}),
                             (long long)(json_integer(header, "total_us") / json_integer(header, "units")));
    }
    assert_same_lines(ask_server(documented("compiled_us")), trend);
}

START_TEST(the_servers_answers_equal_ours_however_often_rows_are_loaded)
{
    build_two_commits();
    start_server();
    shell("cp '" SOURCE_DIR "/schema/clickhouse.sql' . && %s", documented("<clickhouse.sql"));
    shell("set -o pipefail; %s", documented("INSERT INTO"));
    assert_answers_equal_ours();

    shell("set -o pipefail; %s", documented("INSERT INTO"));
    shell("set -o pipefail; buildtally export db -o one.db && buildtally merge -o all.db one.db && "
          "buildtally --db all.db export ndjson -o - | clickhouse-client --query 'INSERT INTO buildtally "
          "FORMAT JSONEachRow'");
    assert_answers_equal_ours();
    ck_assert_str_eq(ask_server("SELECT count() FROM buildtally FINAL"),
                     shell("buildtally export ndjson -o - | wc -l"));
    ck_assert_str_eq(ask_server("SELECT DISTINCT machine, name FROM buildtally WHERE kind = 'link'"),
                     shell("echo \"$HOSTNAME\tlibp.so\""));
    stop_server();
}
END_TEST

static const char *exported(const char *options, const char *field)
{
    return shell("buildtally export ndjson -o - %s | grep -o '\"%s\":[^,]*' | sort -u | cut -d: -f2 | tr -d "
                 "'\"' | paste -sd ' '",
                 options, field);
}

START_TEST(rows_start_from_a_given_build_and_keep_their_machine)
{
    write_text("a.c", "int a;\n");
    shell("mkdir build && for name in one two three; do clang-19 -ftime-trace -c a.c -o build/$name.o && "
          "buildtally -C build mark $name || exit; done");
    ck_assert_str_eq(exported("", "build"), "1 2 3");
    ck_assert_str_eq(exported("--from two", "build"), "2 3");
    ck_assert_str_eq(exported("--build @2", "build"), "2");
    ck_assert_str_eq(exported("--since 2999-01-01", "build"), "");
    ck_assert_int_eq(json_integer(ask("export ndjson --from @3 -o rows"), "build"), 3);
    ck_assert_int_eq(attempt("buildtally export ndjson --from @4 -o rows").status, 2);
    ck_assert_int_eq(attempt("buildtally export ndjson --at @1 -o rows").status, 2);

    shell("buildtally export db -o a.db && sqlite3 a.db \"UPDATE _build SET machine = 'm' || id; UPDATE "
          "_label SET build = 1\" && "
          "cp a.db b.db && sqlite3 b.db 'UPDATE _label SET build = 2' && "
          "buildtally merge -o all.db a.db b.db && buildtally merge -o all.db all.db");
    ck_assert_str_eq(exported("--db all.db --build @1", "machine"), "m1 m2");
    ck_assert_str_eq(exported("--db all.db --build @2", "machine"), "m3");
}
END_TEST

SUITE("ClickHouse", the_servers_answers_equal_ours_however_often_rows_are_loaded,
      rows_start_from_a_given_build_and_keep_their_machine)
