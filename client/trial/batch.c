#include "trial/batch.h"

#include "buildtally/file.h"
#include "buildtally/format.h"
#include "draw/progress.h"
#include "trial/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>

/* So many pairs run at once wherever there are the cores. Beyond that, memory limits them to one compiler
 * for each core. */
enum { SURE_PAIRS = 8 };

/* A core, and the group that runs on it. Its file names are reused, so that the disk does not fill. */
struct slot {
    cpu_set_t core;
    size_t group, running;
    pid_t pids[BATCH_WIDEST]; /* 0 for one that is not running. */
    const char *messages[BATCH_WIDEST];
    struct compile_result results[BATCH_WIDEST];
};

struct runner {
    struct scratch *scratch;
    const struct batch *batch;
    struct slot *slots;
    size_t slot_count, started, ended;
    bool is_cut_short;
};

static void name_files(struct scratch *scratch, struct slot *slot, size_t number)
{
    for (size_t i = 0; i < BATCH_WIDEST; i++) {
        const char *stem = arena_format(&scratch->arena, "%s/%zu-%zu", scratch->directory, number, i);
        slot->messages[i] = arena_format(&scratch->arena, "%s.txt", stem);
        slot->results[i].output = arena_format(&scratch->arena, "%s.o", stem);
        slot->results[i].depfile = arena_format(&scratch->arena, "%s.d", stem);
    }
}

static bool make_slots(struct runner *runner, struct error *err)
{
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0)
        return error_system(err, "cannot count the cores");
    const int64_t count = CPU_COUNT(&cores);
    runner->slot_count = (size_t)min_i64(count, max_i64(SURE_PAIRS, count / 2));
    runner->slots = arena_alloc(&runner->scratch->arena, runner->slot_count, sizeof *runner->slots);
    for (size_t i = 0, core = 0; i < runner->slot_count; i++, core++) {
        while (!CPU_ISSET(core, &cores))
            core++;
        CPU_SET(core, &runner->slots[i].core);
        name_files(runner->scratch, &runner->slots[i], i);
    }
    return true;
}

static const char *const *full_command(const struct compile_job *job, const struct compile_result *result,
                                       struct arena *arena)
{
    const char *const outputs[] = {
        "-o", result->output, "-MD", "-MF", result->depfile, "-fdiagnostics-color=never", NULL};
    const struct strings *given = &job->arguments;
    const char **words = arena_alloc(arena, given->count + COUNT_OF(outputs), sizeof *words);
    memcpy(mempcpy((void *)words, (const void *)given->items, given->count * sizeof *words),
           (const void *)outputs, sizeof outputs);
    return words;
}

/* Or a compile that writes nothing would seem to have made what the slot's last one did. */
static bool remove_old(const char *path, struct error *err)
{
    return unlink(path) == 0 || errno == ENOENT || error_system(err, "cannot remove '%s'", path);
}

static bool start(struct runner *runner, struct slot *slot, size_t place, struct error *err)
{
    const char *writable = runner->scratch->directory;
    const struct compile_job *job = &runner->batch->jobs[slot->group * runner->batch->width + place];
    const struct compile_result *result = &slot->results[place];
    if (!remove_old(result->output, err) || !remove_old(result->depfile, err))
        return false;
    const int messages =
        open(slot->messages[place], O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (messages < 0)
        return error_system(err, "cannot write '%s'", slot->messages[place]);
    struct arena arena = {0};
    const struct child_spec compiler = {.words = full_command(job, result, &arena),
                                        .streams = {STREAM_NOTHING, messages, messages},
                                        .directory = job->directory,
                                        .environment =
                                            sandbox_environment(&job->environment, writable, &arena),
                                        .stands_apart = true};
    const bool ok = sandbox_spawn(&compiler, writable, &slot->pids[place], err);
    if (ok) /* It may have ended already. */
        (void)sched_setaffinity(slot->pids[place], sizeof slot->core, &slot->core);
    slot->running += ok;
    (void)close(messages);
    arena_release(&arena);
    return ok;
}

static const char *first_error(const char *path, struct arena *arena)
{
    struct buffer text = {0};
    struct error err = {0};
    const bool is_read = file_read(path, 0, &text, &err);
    char *rest = arena_adopt(arena, buffer_text(&text));
    const char *first = is_read ? NULL : arena_string(arena, err.message);
    for (const char *line = NULL; (line = text_next_line(&rest));) {
        if (strstr(line, "error: "))
            return line;
        first = first ? first : line;
    }
    return first ? first : "the compiler failed with no message";
}

static void reap(struct runner *runner, struct slot *slot, size_t place)
{
    struct child_exit end = {.status = -1}; /* A failed wait counts as a failed compile. */
    if (!slot->pids[place] || child_poll(&slot->pids[place], &end) == CHILD_RUNNING)
        return;
    slot->results[place].cpu_us = end.cpu_us;
    slot->results[place].failure =
        end.status || end.signal ? first_error(slot->messages[place], &runner->scratch->arena) : NULL;
    if (--slot->running || runner->is_cut_short)
        return;
    runner->ended++;
    runner->is_cut_short = !runner->batch->visit(runner->batch->context, slot->group, slot->results);
}

static bool await_any(struct runner *runner, struct error *err)
{
    const int signal = (int)TEMP_FAILURE_RETRY(sigwaitinfo(&runner->scratch->held, NULL));
    if (signal < 0)
        return error_system(err, "cannot wait for the compiler");
    if (signal != SIGCHLD) {
        runner->scratch->signal = signal;
        return error_set(err, ERROR_CANCELLED, "stopped by a signal");
    }
    for (size_t i = 0; i < runner->slot_count; i++)
        for (size_t place = 0; place < BATCH_WIDEST; place++)
            reap(runner, &runner->slots[i], place);
    return true;
}

static bool fill_slots(struct runner *runner, struct error *err)
{
    for (size_t i = 0; i < runner->slot_count && runner->started < runner->batch->groups; i++) {
        struct slot *slot = &runner->slots[i];
        if (slot->running)
            continue;
        slot->group = runner->started++;
        for (size_t place = 0; place < runner->batch->width; place++)
            if (!start(runner, slot, place, err))
                return false;
    }
    return true;
}

static void stop_all(const struct runner *runner)
{
    for (size_t i = 0; i < runner->slot_count; i++)
        for (size_t place = 0; place < BATCH_WIDEST; place++)
            child_kill_group(runner->slots[i].pids[place]);
}

bool batch_run(struct scratch *scratch, const struct batch *batch, struct error *err)
{
    const struct canvas canvas = canvas_of(stderr);
    struct runner runner = {.scratch = scratch, .batch = batch};
    bool ok = make_slots(&runner, err);
    while (ok && !runner.is_cut_short && runner.ended < batch->groups) {
        if (batch->activity)
            progress_draw(&canvas, batch->activity,
                          (struct progress){(int64_t)runner.ended, (int64_t)batch->groups});
        ok = fill_slots(&runner, err) && await_any(&runner, err);
    }
    stop_all(&runner);
    if (batch->activity)
        progress_erase(&canvas);
    return ok;
}
