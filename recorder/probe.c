#include "probe.h"

#include "descriptor.h"

#include "buildtally/file.h"
#include "buildtally/format.h"
#include "buildtally/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

struct printed {
    bool has_succeeded;
    char *out, *err;
};

struct probe {
    const char *key; /* Of its answer in the run's table. */
    const char *const *words;
    char *const *environment; /* NULL for ours. */
    const char *(*interpret)(const struct printed *printed, struct arena *arena);
};

static char *read_stream(int fd, struct arena *arena)
{
    struct buffer text = {0};
    struct error err;
    (void)file_read(arena_format(arena, "/proc/self/fd/%d", fd), 0, &text, &err);
    while (text.count && text.items[text.count - 1] == '\n')
        text.count--;
    return buffer_text(&text);
}

static void run_probe(const struct step *step, const struct probe *probe)
{
    const int out = descriptor_raise(memfd_create("stdout", 0), F_DUPFD_CLOEXEC);
    const int err = descriptor_raise(memfd_create("stderr", 0), F_DUPFD_CLOEXEC);
    const struct child_spec spec = {
        probe->words, {STREAM_NOTHING, out, err}, .environment = probe->environment};
    pid_t pid = 0;
    int status = 0;
    (void)signal(SIGCHLD, SIG_DFL);
    if (out < 0 || err < 0 || !spawn(&spec, &pid) || TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
        return;
    const struct printed printed = {status == 0, read_stream(out, step->arena),
                                    read_stream(err, step->arena)};
    (void)shared_table_add(step->run_table, probe->key, probe->interpret(&printed, step->arena));
}

/* In an orphan, whose CPU time and memory do not count as this process's. The pipe closes when it ends. */
static void run_probe_apart(const struct step *step, const struct probe *probe)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    const pid_t child = fork();
    if (child == 0) {
        if (fork() == 0)
            run_probe(step, probe);
        _exit(0);
    }
    (void)close(ends[1]);
    if (child > 0)
        (void)TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    char nothing = 0;
    (void)TEMP_FAILURE_RETRY(read(ends[0], &nothing, 1));
    (void)close(ends[0]);
}

/* NULL if it could not be run. */
static const char *answer_of(const struct step *step, const struct probe *probe)
{
    const char *answer = shared_table_get(step->run_table, probe->key, step->arena);
    if (answer)
        return answer;
    const int64_t began_us = clock_steady_us();
    (void)TEMP_FAILURE_RETRY(flock(step->run_table, LOCK_EX));
    if (!shared_table_get(step->run_table, probe->key, step->arena))
        run_probe_apart(step, probe);
    (void)flock(step->run_table, LOCK_UN);
    step_tell_number(step, STEP_WAITED, clock_steady_us() - began_us);
    return shared_table_get(step->run_table, probe->key, step->arena);
}

static const char *find_trace_option(const struct printed *help, struct arena *arena)
{
    (void)arena;
    return strstr(help->out, " -ftime-trace=")   ? "with path"
           : strstr(help->out, " -ftime-trace ") ? "plain"
                                                 : "";
}

enum trace_option probe_clang(const struct step *step)
{
    const struct probe probe = {arena_format(step->arena, "option of %s", step->executable),
                                ANY_OF(step->executable, "-cc1", "--help"), .interpret = find_trace_option};
    const char *answer = answer_of(step, &probe);
    if (text_same(answer, "with path"))
        return TRACE_OPTION_WITH_PATH;
    return text_same(answer, "plain") ? TRACE_OPTION_PLAIN : TRACE_OPTION_NONE;
}

/* An absolute path, or else the message on one line. */
static const char *find_plugin(const struct printed *printed, struct arena *arena)
{
    static const char speaker[] = "buildtally: ";
    if (printed->has_succeeded)
        return printed->out;
    const char *message = printed->err + (text_starts(printed->err, speaker) ? strlen(speaker) : 0);
    return text_replace_all(text_replace_all(message, "\nhint: ", "; ", arena), "\n", " ", arena);
}

const char *probe_gcc_plugin(const struct step *step, const char *driver)
{
    /* The build's environment may lack HOME, or have variables that make every compile write a file. */
    const struct strings variables = shared_table_values(step->run_table, RUN_VARIABLE, step->arena);
    const char *client = shared_table_get(step->run_table, RUN_CLIENT, step->arena);
    const struct probe probe = {arena_format(step->arena, "plugin of %s", driver),
                                ANY_OF(client, "gcc-plugin", driver), (char *const *)variables.items,
                                find_plugin};
    const char *answer = client ? answer_of(step, &probe) : NULL;
    if (answer && *answer == '/')
        return answer;
    step_tell(
        step, STEP_NOTE,
        answer && *answer
            ? answer
            : arena_format(step->arena, "there is no plugin; 'buildtally gcc-plugin %s' says why", driver));
    return NULL;
}
