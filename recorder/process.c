#include "process.h"

#include "descriptor.h"
#include "record.h"
#include "tracing.h"

#include "buildtally/file.h"
#include "buildtally/format.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

/* Both are used until the process exits. */
static struct arena arena;
static struct step step = {.run_table = -1, .table = -1, .arena = &arena};

static bool is_launcher(enum program program)
{
    return program == PROGRAM_CACHE || program == PROGRAM_DISTRIBUTOR;
}

static bool is_frontend(enum program program, const struct call *call)
{
    return program == PROGRAM_GCC_FRONTEND ||
           (program == PROGRAM_CLANG && call->words.count > 1 && text_starts(call->words.items[1], "-cc1"));
}

/* Without the launchers and their settings. Empty if no compiler follows them. */
static struct strings compiler_arguments(struct strings words)
{
    while (words.count && (is_launcher(program_of(*words.items)) || strchr(path_base(*words.items), '='))) {
        words.items++;
        words.count--;
    }
    const enum program program = words.count ? program_of(*words.items) : PROGRAM_OTHER;
    return program == PROGRAM_CLANG || program == PROGRAM_GCC ? words : (struct strings){0};
}

static bool create_table(enum program program)
{
    const char *directory = getenv(RECORDER_STEPS);
    directory = directory ? directory : shared_table_get(step.run_table, RECORDER_STEPS, &arena);
    if (!directory || *directory != '/' || access(directory, W_OK) != 0)
        return false;
    step.table = descriptor_raise(shared_table_create(), F_DUPFD_CLOEXEC);
    const char *prefix = arena_format(&arena, "%s/%" PRId64 "-%d", directory, clock_epoch_us(), getpid());
    const char *cwd = arena_adopt(&arena, realpath(".", NULL));
    return cwd && shared_table_add(step.table, STEP_DIRECTORY, cwd) &&
           shared_table_add(step.table, STEP_PREFIX, prefix) &&
           (!is_launcher(program) || shared_table_add(step.table, STEP_LAUNCHER, path_base(step.executable)));
}

/* Only the child returns. */
static bool record_from_parent(const struct call *call)
{
    struct outcome outcome = {0};
    const enum side side = supervisor_fork(&outcome);
    if (side == SIDE_PARENT) {
        record_write(&step, call, &outcome);
        supervisor_exit(&outcome);
    }
    return side == SIDE_CHILD;
}

struct own_step {
    struct call call;
    struct outcome outcome;
    pid_t pid;
};

static void write_own_record(int status, void *argument)
{
    struct own_step *own = argument;
    if (own->pid != getpid())
        return;
    (void)signal(SIGXFSZ, SIG_IGN);
    supervisor_note_exit(&own->outcome, status);
    record_write(&step, &own->call, &own->outcome);
}

/* Exit handlers run last first, so the captures are saved by then. */
static bool record_at_exit(const struct call *call)
{
    struct own_step *own = arena_alloc(&arena, 1, sizeof *own);
    *own = (struct own_step){.call = *call, .pid = getpid()};
    supervisor_note_beginning(&own->outcome);
    return on_exit(write_own_record, own) == 0;
}

/* False if the process is to go on unrecorded. To fork a loaded clang would add a tenth to a small compile,
 * so it records itself, at the price of no record when a signal kills it. */
static bool begin_step(enum program program, const struct call *call)
{
    if (!create_table(program))
        return false;
    const char *table_path = shared_table_path(step.table, &arena);
    return (program == PROGRAM_CLANG ? record_at_exit(call) : record_from_parent(call)) &&
           setenv(RECORDER_STEP, table_path, true) == 0;
}

static void tell_usage(void)
{
    const struct usage usage = supervisor_usage();
    step_tell_number(&step, STEP_CPU, usage.cpu_us);
    step_tell_number(&step, STEP_PEAK, usage.peak_bytes);
}

static void tell_of_driver(void)
{
    /* sccache's server runs the compiler, with the environment of the client that asked. */
    if (text_same(step_get(&step, STEP_LAUNCHER), "sccache") && !step_get(&step, STEP_DRIVER))
        (void)atexit(tell_usage);
    step_tell(&step, STEP_DRIVER, step.executable);
}

static struct strings insert_options(struct strings arguments, size_t at, struct strings options)
{
    struct strings all = {0};
    for (size_t i = 0; i <= arguments.count; i++) {
        for (size_t j = 0; i == at && j < options.count; j++)
            VECTOR_PUSH(&all, options.items[j]);
        VECTOR_PUSH(&all, arguments.items[i]);
    }
    all.count--;
    free((void *)options.items);
    return all;
}

/* A front end's options go last, where they override the driver's. A driver's go before any `--`. */
static struct strings take_part(enum program program, const struct call *call, struct strings arguments)
{
    if (program == PROGRAM_GCC_FRONTEND)
        return insert_options(arguments, arguments.count, tracing_for_gcc_frontend(&step, call));
    if (is_frontend(program, call))
        return text_same(call->words.items[1], "-cc1")
                   ? insert_options(arguments, arguments.count, tracing_for_clang_frontend(&step, call))
                   : arguments;
    if (program == PROGRAM_DISTRIBUTOR)
        step_tell(&step, STEP_DISTRIBUTOR, path_base(step.executable));
    if (is_launcher(program) || !call->is_step)
        return arguments;
    tell_of_driver();
    return program == PROGRAM_CLANG ? insert_options(arguments, 1, tracing_for_clang_driver(&step, call))
                                    : arguments;
}

static int open_table(const char *variable)
{
    return descriptor_raise(shared_table_open(getenv(variable)), F_DUPFD_CLOEXEC);
}

struct strings process_prepare(enum program program, const char *executable, struct strings arguments)
{
    const struct strings given = is_launcher(program) ? compiler_arguments(arguments) : arguments;
    if (!given.count || (step.run_table = open_table(RECORDER_RUN)) < 0)
        return arguments;
    step.executable = arena_string(&arena, executable);
    const struct call call = call_read(given, &arena);
    const bool is_in_step = (step.table = open_table(RECORDER_STEP)) >= 0 ||
                            (call.is_step && !is_frontend(program, &call) && begin_step(program, &call));
    return is_in_step ? take_part(program, &call, arguments) : arguments;
}
