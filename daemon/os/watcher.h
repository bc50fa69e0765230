/* Says which files under one directory were finished or removed. It drives inotify itself, because libuv's
 * file events are not recursive, do not report a close, and lose events in silence.
 * A watcher is used by one thread at a time. */
#pragma once

#include <stdbool.h>

enum file_change {
    FILE_CLOSED,  /* A writer has just closed it. */
    FILE_TOUCHED, /* It was found, moved or removed; it may be just as it was. */
};

/* Paths are relative to the directory. */
struct watch_listener {
    void (*file_changed)(void *context, const char *path, enum file_change change);
    /* Any file below `path`, which is "" for the top, may be gone. Those that are there get reported next. */
    void (*tree_changed)(void *context, const char *path);
    void *context;
};

struct watcher;

/* `directory` need not exist. `skipped` is a directory that is never entered. */
struct watcher *watcher_open(const char *directory, const char *skipped, struct watch_listener listener);
void watcher_close(struct watcher *watcher);

/* Becomes readable when there is something to drain; -1 until a drain has obtained one. */
int watcher_descriptor(const struct watcher *watcher);
/* Reports all that happened before the call, in order; the first time, that is every file. Where events
 * cannot be trusted, `must_be_complete` makes it walk the whole tree. */
void watcher_drain(struct watcher *watcher, bool must_be_complete);
/* Why events cannot be trusted, so that every complete drain walks the tree; or NULL. */
const char *watcher_scan_reason(const struct watcher *watcher);
