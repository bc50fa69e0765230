#include "trial/batch.h"

#include "buildtally/file.h"
#include "buildtally/format.h"
#include "buildtally/spawn.h"
#include "draw/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* So many pairs run at once wherever there are the cores. Beyond that, memory limits them to one compiler
 * for each core. */
enum { SURE_PAIRS = 8 };

/* A place for one compiler; each two share a core. Its files are reused, so that the disk does not fill. */
struct slot {
    pid_t pid; /* 0 while it is free. */
    cpu_set_t core;
    struct compile_job *job;
    const char *object, *depfile, *messages;
};

struct running {
    struct workshop *workshop;
    struct batch *batch;
    struct slot *slots;
    size_t slot_count, started, ended;
};

static bool make_slots(struct running *running, struct error *err)
{
    struct arena *arena = &running->workshop->arena;
    const char *directory = running->workshop->directory;
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0)
        return error_system(err, "cannot count the cores");
    const int64_t count = CPU_COUNT(&cores);
    running->slot_count = 2 * (size_t)min_i64(count, max_i64(SURE_PAIRS, count / 2));
    running->slots = arena_alloc(arena, running->slot_count, sizeof *running->slots);
    for (size_t i = 0, core = 0; i < running->slot_count; core += i++ % 2) {
        while (!CPU_ISSET(core, &cores))
            core++;
        running->slots[i] = (struct slot){.object = arena_format(arena, "%s/%zu.o", directory, i),
                                          .depfile = arena_format(arena, "%s/%zu.d", directory, i),
                                          .messages = arena_format(arena, "%s/%zu.txt", directory, i)};
        CPU_SET(core, &running->slots[i].core);
    }
    return true;
}

static const char *const *full_command(struct workshop *workshop, const struct slot *slot)
{
    const char *const outputs[] = {
        "-o",
        slot->object,
        "-MD",
        "-MF",
        slot->depfile,
        "-fno-color-diagnostics",
        "-fno-crash-diagnostics",
        arena_format(&workshop->arena, "-fmodules-cache-path=%s/modules", workshop->directory),
        "-Qunused-arguments",
        NULL};
    const struct strings *given = &slot->job->arguments;
    const char **words = arena_alloc(&workshop->arena, given->count + COUNT_OF(outputs), sizeof *words);
    memcpy(mempcpy((void *)words, (const void *)given->items, given->count * sizeof *words),
           (const void *)outputs, sizeof outputs);
    return words;
}

static bool start(struct running *running, struct slot *slot, struct error *err)
{
    const int messages = open(slot->messages, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (messages < 0)
        return error_system(err, "cannot write '%s'", slot->messages);
    slot->job = &running->batch->jobs[running->started++];
    const struct child_spec compiler = {full_command(running->workshop, slot),
                                        {STREAM_NOTHING, messages, messages},
                                        slot->job->directory,
                                        running->workshop->environment,
                                        true};
    const bool ok = spawn(&compiler, &slot->pid) ||
                    error_system(err, "cannot run '%s' in '%s'", compiler.words[0], compiler.directory);
    if (ok)
        (void)sched_setaffinity(slot->pid, sizeof slot->core, &slot->core); /* It may have ended already. */
    (void)close(messages);
    return ok;
}

static char *read_output(struct workshop *workshop, const char *path, struct buffer *text)
{
    struct error err = {0};
    return file_read(path, 0, text, &err) ? buffer_text(text) : arena_string(&workshop->arena, err.message);
}

static const char *first_error(struct workshop *workshop, char *messages)
{
    const char *first = NULL;
    for (const char *line = NULL; (line = text_next_line(&messages));) {
        if (strstr(line, "error: "))
            return arena_string(&workshop->arena, line);
        first = first ? first : line;
    }
    return arena_string(&workshop->arena, first ? first : "the compiler failed without a word");
}

static int64_t microseconds(struct timeval time)
{
    return (int64_t)time.tv_sec * SECOND_US + time.tv_usec;
}

static void finish(struct running *running, struct slot *slot, int status, const struct rusage *usage)
{
    struct compile_job *job = slot->job;
    struct buffer text = {0};
    job->cpu_us = microseconds(usage->ru_utime) + microseconds(usage->ru_stime);
    if (status == 0) {
        job->has_read_marker =
            strstr(read_output(running->workshop, slot->depfile, &text), running->batch->marker) != NULL;
    } else if (!running->batch->failed) {
        job->failure = first_error(running->workshop, read_output(running->workshop, slot->messages, &text));
        running->batch->failed = job;
    }
    free(text.items);
    slot->pid = 0;
    running->ended++;
}

static bool await_any(struct running *running, struct error *err)
{
    const int signal = (int)TEMP_FAILURE_RETRY(sigwaitinfo(&running->workshop->held, NULL));
    if (signal < 0)
        return error_system(err, "cannot wait for the compiler");
    if (signal != SIGCHLD) {
        running->workshop->signal = signal;
        return error_set(err, ERROR_CANCELLED, "stopped by a signal");
    }
    for (struct slot *slot = running->slots; slot < running->slots + running->slot_count; slot++) {
        int status = 0;
        struct rusage usage;
        if (slot->pid && wait4(slot->pid, &status, WNOHANG, &usage) == slot->pid)
            finish(running, slot, status, &usage);
    }
    return true;
}

static bool fill_slots(struct running *running, struct error *err)
{
    for (struct slot *pair = running->slots; pair < running->slots + running->slot_count; pair += 2) {
        const bool is_free = !pair[0].pid && !pair[1].pid;
        for (size_t i = 0; is_free && i < 2 && running->started < running->batch->count; i++)
            if (!start(running, &pair[i], err))
                return false;
    }
    return true;
}

static void stop_all(const struct running *running)
{
    for (const struct slot *slot = running->slots; slot < running->slots + running->slot_count; slot++)
        if (slot->pid > 0 && kill(-slot->pid, SIGKILL) == 0)
            (void)TEMP_FAILURE_RETRY(waitpid(slot->pid, NULL, 0));
}

bool batch_run(struct workshop *workshop, struct batch *batch, struct error *err)
{
    const struct canvas canvas = canvas_of(stderr);
    struct running running = {.workshop = workshop, .batch = batch};
    bool ok = make_slots(&running, err);
    while (ok && !batch->failed && running.ended < batch->count) {
        if (batch->activity)
            progress_draw(&canvas, batch->activity,
                          (struct progress){(int64_t)running.ended, (int64_t)batch->count});
        ok = fill_slots(&running, err) && await_any(&running, err);
    }
    stop_all(&running);
    if (batch->activity)
        progress_erase(&canvas);
    return ok;
}
