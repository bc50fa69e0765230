#include "record.h"

#include "capture.h"
#include "program.h"

#include "buildtally/file.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

struct record {
    const char *directory, *launcher, *depfile, *note;
    struct strings traces;
    bool is_cached;
};

static bool was_written(const char *path, const struct outcome *outcome)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           file_mtime_ns(&status) >= outcome->file_clock_ns;
}

static struct strings find_traces(const struct step *step, const struct record *record,
                                  const struct outcome *outcome)
{
    struct strings traces = shared_table_values(step->table, STEP_TRACE, step->arena);
    const struct strings own = shared_table_values(step->table, STEP_OWN_TRACE, step->arena);
    const char **all = arena_alloc(step->arena, traces.count + own.count + 1, sizeof *all);
    traces.items = memcpy((void *)all, (const void *)traces.items, traces.count * sizeof *all);
    for (size_t i = 0; i < own.count; i++) {
        const char *path = path_resolve(step->arena, path_join(step->arena, record->directory, own.items[i]));
        if (was_written(path, outcome) && !strings_contain(&traces, path))
            traces.items[traces.count++] = path;
    }
    return traces;
}

/* The build's own is copied, since ninja deletes it at once and automake renames it. */
static const char *find_depfile(const struct step *step, const struct call *call,
                                const struct outcome *outcome)
{
    const char *ours = step_get(step, STEP_DEPFILE);
    if (ours || !call->depfile || !was_written(call->depfile, outcome))
        return ours;
    return capture_copy(call->depfile, capture_depfile_path(step)) ? capture_depfile_path(step) : NULL;
}

static const char *explain_no_trace(const struct step *step, const struct record *record,
                                    const struct call *call, const struct outcome *outcome)
{
    const char *told = step_get(step, STEP_NOTE);
    const char *distributor = step_get(step, STEP_DISTRIBUTOR);
    if (told || !call->source)
        return told;
    if (outcome->status)
        return "the compile failed";
    if (record->is_cached)
        return arena_format(step->arena, "%s had the object; to compile it anyway, set %s_RECACHE=1",
                            record->launcher, text_same(record->launcher, "ccache") ? "CCACHE" : "SCCACHE");
    if (distributor && !step_get(step, STEP_DRIVER))
        return arena_format(step->arena,
                            "%s had it compiled on another machine; build without %s to trace it",
                            distributor, distributor);
    return "the compiler wrote no trace; clang and GCC do, for C and C++";
}

/* Bytes that are not UTF-8 stay as they are, since they may be part of a path. */
static void add_text(struct buffer *out, const char *text)
{
    if (!text) {
        buffer_add_text(out, "null");
        return;
    }
    buffer_add_text(out, "\"");
    for (; *text; text++) {
        if ((unsigned char)*text < ' ' || *text == '"' || *text == '\\')
            buffer_format(out, "\\u%04x", *text);
        else
            buffer_add(out, text, 1);
    }
    buffer_add_text(out, "\"");
}

static void add_text_member(struct buffer *out, const char *key, const char *text)
{
    buffer_format(out, ",\"%s\":", key);
    add_text(out, text);
}

static void add_list_member(struct buffer *out, const char *key, const struct strings *list)
{
    buffer_format(out, ",\"%s\":[", key);
    for (size_t i = 0; i < list->count; i++) {
        buffer_add_text(out, i ? "," : "");
        add_text(out, list->items[i]);
    }
    buffer_add_text(out, "]");
}

static struct slice format_record(const struct step *step, const struct record *record,
                                  const struct call *call, const struct outcome *outcome)
{
    struct buffer out = {0};
    /* Both ends are read from a clock that may be set back. */
    const int64_t began_us = min_i64(outcome->began_us + step_sum(step, STEP_WAITED), outcome->ended_us);
    buffer_format(&out,
                  "{\"began_us\":%" PRId64 ",\"ended_us\":%" PRId64 ",\"cpu_us\":%" PRId64
                  ",\"peak_bytes\":%" PRId64 ",\"status\":%d,\"cached\":%s",
                  began_us, outcome->ended_us, outcome->usage.cpu_us + step_sum(step, STEP_CPU),
                  max_i64(outcome->usage.peak_bytes, step_sum(step, STEP_PEAK)), outcome->status,
                  record->is_cached ? "true" : "false");
    add_text_member(&out, "directory", record->directory);
    add_list_member(&out, "arguments", &call->given);
    add_text_member(&out, "launcher", record->launcher);
    add_list_member(&out, "traces", &record->traces);
    add_text_member(&out, "depfile", record->depfile);
    add_text_member(&out, "note", record->note);
    buffer_add_text(&out, "}\n");
    return (struct slice){arena_adopt(step->arena, out.items), out.count};
}

/* Unlike file_replace(), it does not wait for the disk. */
static bool put_in_place(const struct step *step, struct slice contents)
{
    const char *path = arena_format(step->arena, "%s.step", step_get(step, STEP_PREFIX));
    const char *partial = arena_format(step->arena, "%s.tmp", step_get(step, STEP_PREFIX));
    if (capture_append(partial, contents) && rename(partial, path) == 0)
        return true;
    (void)unlink(partial);
    return false;
}

static void remove_files(const struct step *step)
{
    for (const char **path = shared_table_values(step->table, STEP_TRACE, step->arena).items; *path; path++)
        (void)unlink(*path);
    (void)unlink(capture_depfile_path(step));
}

void record_write(const struct step *step, const struct call *call, const struct outcome *outcome)
{
    struct record record = {.directory = step_get(step, STEP_DIRECTORY),
                            .launcher = step_get(step, STEP_LAUNCHER)};
    record.is_cached = record.launcher && program_of(record.launcher) == PROGRAM_CACHE && !outcome->status &&
                       !step_get(step, STEP_DRIVER) && !step_get(step, STEP_DISTRIBUTOR);
    record.traces = find_traces(step, &record, outcome);
    record.depfile = find_depfile(step, call, outcome);
    record.note = record.traces.count ? NULL : explain_no_trace(step, &record, call, outcome);
    if (!put_in_place(step, format_record(step, &record, call, outcome)))
        remove_files(step);
}
