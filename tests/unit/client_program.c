/* The real client, run by a shell. The test plays the daemon, so that it can misbehave on cue. */
#include "buildtally/command.h"
#include "buildtally/file.h"
#include "buildtally/home.h"
#include "support/suite.h"

#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEADLINE_MS = 60000 };

#define SAYING(text) "{\"blocks\":[{\"kind\":\"text\",\"text\":\"" text "\"}]}"

static pid_t shell;

/* `bt` is a copy of the client with no daemon beside it. The script's output goes to `out` and `err`. */
static void start(const char *script)
{
    char *line = arena_format(&scratch,
                              "mkdir -p bin && cp '%s/buildtally' bin/bt && export PATH=$PWD/bin:$PATH "
                              "BUILDTALLY_HOME=home LC_ALL=C && exec >out 2>err </dev/null && %s",
                              BIN_DIR, script);
    shell = fork();
    ck_assert_int_ge(shell, 0);
    if (shell == 0) {
        execlp("bash", "bash", "-c", line, NULL);
        _exit(EXIT_FAILURE);
    }
}

static int finish(void)
{
    int status = 0;
    ck_assert_int_eq(waitpid(shell, &status, 0), shell);
    ck_assert(WIFEXITED(status));
    return WEXITSTATUS(status);
}

static int run(const char *script)
{
    start(script);
    return finish();
}

static void install_daemon(const char *script)
{
    write_text("bin/buildtallyd", arena_format(&scratch, "#!/bin/sh\n%s\n", script));
    ck_assert_int_eq(chmod("bin/buildtallyd", S_IRWXU), 0);
}

static int listen_at(const char *path)
{
    write_text("home/daemon.log", "");
    const int fd = home_bind(&(struct home){.socket = path});
    ck_assert(fd >= 0 && listen(fd, 8) == 0);
    return fd;
}

static int next_client(int listener)
{
    ck_assert_int_eq(poll(&(struct pollfd){.fd = listener, .events = POLLIN}, 1, DEADLINE_MS), 1);
    const int client = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    ck_assert_int_ge(client, 0);
    return client;
}

/* Reads a request, sends `lines` back, and returns the request. */
static const char *answer(int client, const char *lines)
{
    struct buffer request = {0};
    for (char byte = 0; byte != '\n'; VECTOR_PUSH(&request, byte))
        ck_assert_int_eq(read(client, &byte, 1), 1);
    ck_assert(file_write_all(client, lines, strlen(lines)) && file_write_all(client, "\n", 1));
    return arena_adopt(&scratch, buffer_text(&request));
}

/* A daemon in a process of its own, which lingers after it has answered `stop`. */
static pid_t fork_stoppable_daemon(const char *first_answer)
{
    int ready[2];
    ck_assert_int_eq(pipe(ready), 0);
    const pid_t pid = fork();
    if (pid == 0) {
        const int listener = listen_at("home/socket");
        (void)close(ready[1]);
        if (first_answer)
            answer(next_client(listener), first_answer);
        const int client = next_client(listener);
        const bool stopped = strstr(answer(client, "{}"), "\"stop\"") != NULL;
        (void)close(client);
        (void)poll(NULL, 0, 200);
        _exit(!stopped);
    }
    char byte = 0;
    ck_assert(close(ready[1]) == 0 && read(ready[0], &byte, 1) == 0);
    return pid;
}

static void assert_gone(pid_t daemon)
{
    int status = -1;
    ck_assert_int_eq(waitpid(daemon, &status, WNOHANG), daemon);
    ck_assert_int_eq(status, 0);
}

START_TEST(results_go_to_stdout_and_the_reply_sets_the_status)
{
    const int listener = listen_at("home/socket");
    start("bt check -C ../b");
    const char *request =
        answer(next_client(listener),
               "{\"progress\":{\"done\":1,\"total\":2}}\n{\"exit_status\":1,\"blocks\":["
               "{\"kind\":\"hint\",\"text\":\"h\"},{\"kind\":\"text\",\"text\":\"slower\"}]}");
    ck_assert_int_eq(finish(), 1);
    ck_assert_contains(request,
                       arena_format(&scratch, "\"cwd\":\"%s\",\"progress\":false", test_directory()));
    ck_assert_contains(request, "\"directory\":\"../b\"");
    ck_assert_str_eq(read_text("out"), "slower\n");
    ck_assert_str_eq(read_text("err"), "hint: h\n");
}
END_TEST

START_TEST(an_error_is_told_once_and_harmlessly)
{
    const int listener = listen_at("home/socket");
    start("bt units");
    answer(next_client(listener), "{\"error\":{\"message\":\"no '\\u001b'\",\"hint\":\"try \\u001b\"}}");
    ck_assert_int_eq(finish(), 2);
    ck_assert_str_eq(read_text("err"), "buildtally: no '\\x1b'\nhint: try \\x1b\n");
}
END_TEST

START_TEST(a_terminal_sees_progress_that_is_erased)
{
    const int listener = listen_at("home/socket");
    start("NO_COLOR=1 TERM=xterm COLUMNS=60 script -qec 'bt units' /dev/null");
    answer(next_client(listener), "{\"progress\":{\"done\":1200,\"total\":2400}}\n" SAYING("`done`"));
    ck_assert_int_eq(finish(), 0);
    ck_assert_str_eq(read_text("out"),
                     "\rreading traces 1,200 of 2,400 [##########          ]\033[K\r\033[K`done`\r\n");
}
END_TEST

START_TEST(a_stale_socket_starts_a_daemon_that_inherits_nothing)
{
    ck_assert_int_eq(close(listen_at("home/socket")), 0);
    const int listener = listen_at("home/ready");
    install_daemon("echo noise; [ ! -e /dev/fd/7 ] && mv home/ready home/socket");
    start("bt status 7>held");
    answer(next_client(listener), SAYING("up"));
    ck_assert_int_eq(finish(), 0);
    ck_assert_str_eq(read_text("out"), "up\n");
}
END_TEST

START_TEST(a_daemon_that_cannot_start_says_why)
{
    ck_assert_int_eq(run("PATH=$PWD/bin bt status"), 2);
    ck_assert_contains(read_text("err"), "cannot run 'buildtallyd'");
    install_daemon("printf 'buildtallyd: disk full\\nhint: make room\\n' >&2; exit 2");
    ck_assert_int_eq(run("bt status"), 2);
    ck_assert_str_eq(read_text("err"), "buildtally: cannot start the daemon: disk full\nhint: make room\n");
}
END_TEST

START_TEST(a_closed_connection_is_tried_again_but_not_for_ever)
{
    const int listener = listen_at("home/socket");
    start("bt units && bt units");
    ck_assert_int_eq(close(next_client(listener)), 0);
    answer(next_client(listener), SAYING("second time"));
    for (int attempt = 0; attempt < 4; attempt++)
        ck_assert_int_eq(close(next_client(listener)), 0);
    ck_assert_int_eq(finish(), 2);
    ck_assert_str_eq(read_text("out"), "second time\n");
    ck_assert_contains(read_text("err"), "daemon.log");
}
END_TEST

START_TEST(stop_starts_nothing_and_waits_for_the_process)
{
    install_daemon("touch started");
    ck_assert_int_eq(run("bt stop"), 0);
    ck_assert_contains(read_text("err"), "no daemon is running");
    const pid_t daemon = fork_stoppable_daemon(NULL);
    ck_assert_int_eq(run("bt stop"), 0);
    assert_gone(daemon);
    ck_assert(!file_exists("started"));
}
END_TEST

START_TEST(an_older_daemon_is_replaced)
{
    const pid_t older = fork_stoppable_daemon("{\"error\":{\"code\":\"outdated\"}}");
    const int listener = listen_at("home/ready");
    install_daemon("mv home/ready home/socket");
    start("bt units");
    answer(next_client(listener), SAYING("newer"));
    assert_gone(older);
    ck_assert_int_eq(finish(), 0);
    ck_assert_str_eq(read_text("out"), "newer\n");
}
END_TEST

START_TEST(output_reaches_files_links_pipes_and_stdout)
{
    const int listener = listen_at("home/socket");
    write_text("home/file", "page");
    start("umask 027; echo old >real; ln -s real link; mkfifo fifo; cat fifo >piped & "
          "for to in new link fifo; do bt report -o $to >/dev/null; done; wait; "
          "bt report -o -; bt report -o /dev/stdout; stat -c ' %a %F' new; [ -L link ] && bt report -o no/x");
    for (int i = 0; i < 6; i++)
        answer(next_client(listener),
               "{\"file\":\"home/file\",\"blocks\":[{\"kind\":\"text\",\"text\":\"wrote\"}]}");
    ck_assert_int_eq(finish(), 2);
    ck_assert_str_eq(read_text("new"), "page");
    ck_assert_str_eq(read_text("real"), "page");
    ck_assert_str_eq(read_text("piped"), "page");
    ck_assert_str_eq(read_text("out"), "pagepage 640 regular file\n");
    ck_assert_str_eq(read_text("err"),
                     "wrote\nwrote\nbuildtally: cannot write 'no/x': No such file or directory\n");
}
END_TEST

START_TEST(a_full_disk_is_an_error_and_a_closed_pipe_is_not)
{
    ck_assert_int_eq(run("bt help >/dev/full"), 2);
    ck_assert_contains(read_text("err"), "cannot write to stdout");
    ck_assert_int_eq(run("trap '' PIPE; exec 3> >(true); wait $!; bt help >&3; exit $?"), 128 + SIGPIPE);
    ck_assert_str_eq(read_text("err"), "");
}
END_TEST

START_TEST(run_asks_before_and_after_its_command)
{
    const int listener = listen_at("home/socket");
    write_text("b/Makefile", "all:\n\t@echo $$FRESH $$KEPT; touch ../built; false\n");
    start("KEPT=mine bt run --json make -s -C b");
    const int client = next_client(listener);
    const char *first = answer(client, "{\"facts\":{\"environment\":{\"FRESH\":\"new\",\"KEPT\":\"no\"}}}");
    ck_assert_contains(first, "\"arguments\":[\"make\",\"-s\",\"-C\",\"b\"]");
    ck_assert_str_eq(answer(client, "{\"facts\":{\"units\":3}}"), first);
    ck_assert(file_exists("built"));
    ck_assert_int_eq(finish(), 2);
    ck_assert_str_eq(read_text("out"), "{\n  \"units\": 3\n}\n");
    ck_assert_contains(read_text("err"), "new mine\n");
}
END_TEST

START_TEST(run_outlives_an_interrupt)
{
    const int listener = listen_at("home/socket");
    start("exec setsid env --default-signal bt run sh -c 'kill -INT 0'");
    const int client = next_client(listener);
    answer(client, "{}");
    answer(client, SAYING("summary"));
    ck_assert_int_eq(finish(), 128 + SIGINT);
    ck_assert_str_eq(read_text("out"), "summary\n");
}
END_TEST

START_TEST(run_builds_whatever_happens_to_the_daemon)
{
    install_daemon("exit 2");
    ck_assert_int_eq(run("bt run sh -c 'exit 7'"), 7);
    ck_assert_contains(read_text("err"), "warning: this build is not recorded");
    ck_assert_int_eq(run("bt run ./absent"), 127);
    const int listener = listen_at("home/socket");
    start("bt run sh -c 'exit 7'");
    const int client = next_client(listener);
    answer(client, "{}");
    ck_assert_int_eq(close(client), 0);
    ck_assert_int_eq(finish(), 7);
    ck_assert_contains(read_text("err"), "warning: there is no summary");
}
END_TEST

START_TEST(every_command_has_help_and_a_place_in_the_man_page)
{
    ck_assert_int_eq(run("bt completions man | man --warnings -l -"), 0);
    ck_assert_str_eq(read_text("err"), "");
    const char *page = read_text("out");
    for (enum command_id id = 0; id < COMMAND_COUNT; id++) {
        ck_assert_contains(page, arena_format(&scratch, "\n       %s", commands[id].name));
        ck_assert_int_eq(run(arena_format(&scratch, "bt %s --help", commands[id].name)), 0);
        ck_assert_contains(read_text("out"), commands[id].summary + 1);
    }
}
END_TEST

START_TEST(help_leads_with_five_commands)
{
    ck_assert_int_eq(run("bt help | sed -n '/^Start here/,/^$/s/^  buildtally \\([a-z]*\\).*/\\1/p' | xargs"),
                     0);
    ck_assert_str_eq(read_text("out"), "run summary fix show diff\n");
}
END_TEST

START_TEST(each_shell_completes_commands_options_and_values)
{
    static const char *const cases[][2] = {{"-C units hea", "headers"},
                                           {"headers --pro", "--project"},
                                           {"templates --by na", "namespace"},
                                           {"export spe", "speedscope"}};
    static const char *const scripts[] = {
        ("source <(bt completions bash); COMP_WORDS=($LINE); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); "
         "_buildtally; echo \"${COMPREPLY[@]}\""),
        "HOME=$PWD fish --no-config -c 'bt completions fish | source; complete -C \"$LINE\"'",
        "bt completions zsh >_buildtally; zsh -f type.zsh"};
    write_text("type.zsh", "zmodload zsh/zpty; zpty shell zsh -f\n"
                           "zpty -w shell 'fpath+=$PWD; autoload compinit; compinit -uD; "
                           "buildtally() { print -r -- $@ $((6 * 7))END }; print $((6 * 7))READY'\n"
                           "zpty -r shell seen '*42READY*'; zpty -w shell \"$LINE\"$'\\t'\n"
                           "zpty -r shell seen '*42END*'; print -r -- $seen; zpty -d shell\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (size_t j = 0; j < COUNT_OF(scripts); j++) {
            ck_assert_int_eq(
                run(arena_format(&scratch, "export LINE='buildtally %s'; %s", cases[i][0], scripts[j])), 0);
            ck_assert_contains(read_text("out"), cases[i][1]);
        }
    }
}
END_TEST

SUITE("client program", results_go_to_stdout_and_the_reply_sets_the_status,
      an_error_is_told_once_and_harmlessly, a_terminal_sees_progress_that_is_erased,
      a_stale_socket_starts_a_daemon_that_inherits_nothing, a_daemon_that_cannot_start_says_why,
      a_closed_connection_is_tried_again_but_not_for_ever, stop_starts_nothing_and_waits_for_the_process,
      an_older_daemon_is_replaced, output_reaches_files_links_pipes_and_stdout,
      a_full_disk_is_an_error_and_a_closed_pipe_is_not, run_asks_before_and_after_its_command,
      run_outlives_an_interrupt, run_builds_whatever_happens_to_the_daemon,
      every_command_has_help_and_a_place_in_the_man_page, help_leads_with_five_commands,
      each_shell_completes_commands_options_and_values)
