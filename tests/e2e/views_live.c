#include "support/daemon.h"
#include "support/tiny_trace.h"

#define TMUX "tmux -S tmux.socket "

/* The server stays in the test's process group, so it ends with a test that fails. */
static void open_terminal(void)
{
    shell("mkdir -p build && buildtally watch build");
    shell("LANG=C.UTF-8 SHELL=/bin/sh " TMUX "-f /dev/null -D &");
    wait_until(TMUX "-N new-session -d -x 100 -y 40 'PS1=ready: HISTFILE= bash --norc'");
    wait_until(TMUX "capture-pane -p | grep -q ready:");
}

static void type(const char *keys)
{
    shell(TMUX "send-keys %s", keys);
}

static const char *await_on_screen(const char *pattern)
{
    wait_until(TMUX "capture-pane -p >screen && grep -qE '%s' screen || { cat screen; false; }", pattern);
    return read_text("screen");
}

static void start_live(void)
{
    type("'clear; stty -g >modes; buildtally -C build live' Enter");
    await_on_screen("q quits");
}

/* `status` is what the shell reports for the command. */
static void assert_terminal_is_back(int status)
{
    wait_until(TMUX "display -p '#{alternate_on}#{cursor_flag}#{wrap_flag}' | grep -qx 011");
    await_on_screen("ready:");
    type("'echo status $?, $(stty -g | cmp - modes && echo same modes)' Enter");
    await_on_screen(arena_format(&scratch, "^status %d, same modes", status));
}

/* The build stays open until end_build(). */
static void begin_build(void)
{
    shell("rm -f begun ended gate && mkfifo gate && { { buildtally -C build run -- sh -c 'touch begun; cat "
          "gate'; touch ended; } & }");
    wait_until("test -e begun");
}

static void end_build(void)
{
    shell("echo >gate");
    wait_until("test -e ended");
}

START_TEST(it_follows_a_real_build_unasked)
{
    write_text("CMakeLists.txt",
               "cmake_minimum_required(VERSION 3.22)\nproject(p CXX)\nadd_library(p a.cpp b.cpp)\n");
    write_text("a.cpp", "#include <vector>\nstd::vector<int> v(3);\n");
    write_text("b.cpp", "int b;\n");
    open_terminal();
    start_live();
    await_on_screen("Waiting for a build");
    shell(CMAKE_WITH_TRACES " -B build -G Ninja && ninja -C build");
    const char *screen = await_on_screen("has ended: 2 units done");
    ck_assert_contains(screen, "units a minute");
    ck_assert_contains(screen, "a.cpp");
    ck_assert_contains(screen, "/vector");
    ck_assert_contains(screen, "std::vector<int>");
    type("q");
    assert_terminal_is_back(0);
    shell(TMUX "kill-server");
}
END_TEST

START_TEST(it_names_what_got_slower_and_fits_a_resized_terminal)
{
    for (int i = 0; i < 6; i++)
        write_plain_trace(arena_format(&scratch, "build/%d.json", i), 1000000);
    open_terminal();
    start_live();
    begin_build();
    write_plain_trace("build/0.json", 1500000);
    ck_assert_contains(await_on_screen("is running: 1 unit done"),
                       "Slower than last time\n+500 ms  +50.0%  0.json\n\n");
    for (int i = 1; i < 6; i++)
        write_plain_trace(arena_format(&scratch, "build/%d.json", i), 1050000);
    WRITE_TRACE(
        "build/new.json", PHASES(900000, 10),
        {"InstantiateClass", 0, 900000, "Long<\033[2J, of, very, many, arguments, indeed, to, be, cut>"});
    const char *screen = await_on_screen("be, cut>");
    ck_assert_contains(screen, "0.json\n\nSlowest units");
    ck_assert_contains(screen, "is running: 7 units done");

    shell(TMUX "resize-window -x 56 -y 20");
    screen = await_on_screen("Long<.{1,3}>");
    ck_assert(text_starts(screen, "Build @2 is running"));
    ck_assert_contains(screen, "q quits");
    end_build();
    await_on_screen("has ended: 7 units done");
    shell(TMUX "kill-server");
}
END_TEST

START_TEST(the_terminal_comes_back_however_it_ends)
{
    open_terminal();
    start_live();
    type("C-c");
    assert_terminal_is_back(0);

    start_live();
    type("C-z");
    assert_terminal_is_back(148);
    type("'jobs -p >pid; fg' Enter");
    await_on_screen("q quits");
    shell("kill $(cat pid)");
    assert_terminal_is_back(143);

    start_live();
    shell("buildtally stop");
    await_on_screen("the daemon closed the connection");
    assert_terminal_is_back(2);
    shell(TMUX "kill-server");
}
END_TEST

START_TEST(a_pipe_gets_plain_lines_and_ends_it_by_closing)
{
    shell("mkdir build && buildtally watch build");
    shell("{ buildtally -C build live | sed -u '/^Templates/q' >lines; echo ${PIPESTATUS[0]} >status; } &");
    wait_until("grep -q Waiting lines");
    begin_build();
    write_plain_trace("build/a.json", 5000);
    wait_until("grep -q 'is running: 1 unit done' lines");
    write_plain_trace("build/b.json", 5000);
    wait_until("grep -q 'is running: 2 units done' lines");
    ck_assert_ptr_null(strstr(read_text("lines"), "Slowest units"));
    end_build();
    wait_until("grep -qxE '0|141' status");
    ck_assert_contains(read_text("lines"), "has ended: 2 units done");
    ck_assert_ptr_null(strchr(read_text("lines"), '\033'));
}
END_TEST

START_TEST(the_subscription_pushes_a_reply_for_a_change)
{
    write_plain_trace("build/a.json", 5000);
    shell("buildtally watch build");
    const int connection = daemon_connect();
    daemon_send(connection, arena_format(&scratch, "{\"protocol\":1,\"command\":\"live\",\"cwd\":\"%s\"}\n",
                                         test_directory()));
    ck_assert_contains(daemon_receive(connection), "\"build\":1,\"running\":false,\"units_done\":1");
    write_plain_trace("build/b.json", 7000);
    const char *pushed = daemon_receive(connection);
    while (strstr(pushed, "\"build\":1,"))
        pushed = daemon_receive(connection);
    ck_assert_contains(pushed, "\"total_us\":7000");
}
END_TEST

SUITE("live", it_follows_a_real_build_unasked, it_names_what_got_slower_and_fits_a_resized_terminal,
      the_terminal_comes_back_however_it_ends, a_pipe_gets_plain_lines_and_ends_it_by_closing,
      the_subscription_pushes_a_reply_for_a_change)
