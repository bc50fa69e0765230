#include "ingest/file_events.h"

#include "buildtally/file.h"
#include "formats/build_tree.h"
#include "ingest/step/side_traces.h"
#include "model/language.h"

static enum file_event_kind classify(const char *path, enum file_change change)
{
    /* A trace may have any name, so only the common extensions of other files are ruled out. */
    static const char *const others[] = {
        ".a",   ".so",        ".tmp",        ".cmake",      ".make", ".ninja",  ".dwo",    ".bc",
        ".rsp", ".ninja_log", ".ninja_deps", ".ninja_lock", ".db",   ".db-wal", ".db-shm", NULL};
    const char *extension = path + path_stem(path).length;
    if (build_tree_is_object(path))
        return FILE_EVENT_OBJECT;
    if (strcmp(path_base(path), NINJA_LOG) == 0)
        return change == FILE_CLOSED ? FILE_EVENT_LOG_CLOSED : FILE_EVENT_LOG_SEEN;
    if (text_is_any(extension, ANY_OF(".d", ".Po", ".Plo", ".Tpo")))
        return FILE_EVENT_DEPFILE;
    if (text_is_any(extension, others) || language_is_source(path) || language_is_header(path))
        return FILE_EVENT_OTHER;
    return change == FILE_CLOSED ? FILE_EVENT_TRACE_CLOSED : FILE_EVENT_TRACE_TOUCHED;
}

static void add_file(void *context, const char *path, enum file_change change)
{
    struct file_events *events = context;
    const enum file_event_kind kind = classify(path, change);
    VECTOR_PUSH(events, (struct file_event){
                            kind, kind == FILE_EVENT_OTHER ? NULL : trace_file_name(path, &events->arena)});
    if (kind == FILE_EVENT_TRACE_CLOSED || kind == FILE_EVENT_TRACE_TOUCHED) {
        events->progress->done = 0;
        events->progress->total++;
    }
}

static void add_tree(void *context, const char *path)
{
    struct file_events *events = context;
    VECTOR_PUSH(events, (struct file_event){FILE_EVENT_TREE, arena_string(&events->arena, path)});
}

struct watch_listener file_events_listener(struct file_events *events)
{
    return (struct watch_listener){add_file, add_tree, events};
}

void file_events_release(struct file_events *events)
{
    free(events->items);
    arena_release(&events->arena);
    *events = (struct file_events){.progress = events->progress};
}

static void mark_tree(struct units *units, struct trace_batch *batch, const char *path)
{
    units->files->layout.objects = units->files->layout.objects && *path;
    for (size_t i = 0; i < units->count; i++) {
        struct unit *unit = units->items[i];
        if (*path && !path_below(path, unit->stored.trace))
            continue;
        unit->needs_check = true;
        if (unit->stored.content != CONTENT_NONE)
            trace_batch_add(batch, unit->stored.trace, unit->stored.signature);
    }
}

void file_event_mark(const struct file_event *event, struct step_facts *facts, struct trace_batch *batch)
{
    const struct unit *unit = NULL;
    struct units *units = facts->units;
    if (event->kind == FILE_EVENT_OTHER)
        return;
    units->has_device_traces |= side_trace_is_of_device(event->path);
    build_files_note_file(units->files, event->path);
    switch (event->kind) {
    case FILE_EVENT_TRACE_CLOSED: /* Two writes within one tick of the clock can leave the same signature. */
        trace_batch_add(batch, event->path, 0);
        break;
    case FILE_EVENT_TRACE_TOUCHED:
        unit = units_find(units, event->path);
        trace_batch_add(batch, event->path, unit ? unit->stored.signature : 0);
        break;
    case FILE_EVENT_OBJECT:
        units->files->layout.objects = units->files->has_new_objects = true;
        units_note_output(units, event->path);
        break;
    case FILE_EVENT_DEPFILE:
        facts->awaits_inputs = true;
        break;
    case FILE_EVENT_TREE:
        mark_tree(units, batch, event->path);
        break;
    case FILE_EVENT_LOG_SEEN:
    case FILE_EVENT_LOG_CLOSED:
    case FILE_EVENT_OTHER:
        break;
    }
}
