#include "os/watcher.h"

#include "buildtally/file.h"

#include <dirent.h>
#include <errno.h>
#include <sys/inotify.h>
#include <unistd.h>

enum { NO_WATCH = -1, EVENT_BUFFER_BYTES = 64 << 10 };
#define NAME_EVENTS                                                                                          \
    (IN_CREATE | IN_DELETE | IN_MOVE | IN_DELETE_SELF | IN_MOVE_SELF | IN_ONLYDIR | IN_MASK_ADD)
#define TREE_EVENTS (NAME_EVENTS | IN_CLOSE_WRITE | IN_ATTRIB | IN_EXCL_UNLINK)

struct watch {
    int id;
    char *path;    /* NULL once it is removed. */
    bool is_found; /* By the latest walk of the whole tree, or since. */
};

struct watcher {
    char *directory, *skipped;
    struct watch_listener listener;
    int descriptor;
    int top, ancestor;            /* The nearest ancestor that exists tells when the top comes and goes. */
    VECTOR(struct watch) watches; /* By id, which the kernel counts up. */
    size_t removed_watches;
    bool needs_walk;
    const char *scan_reason;
};

struct watcher *watcher_open(const char *directory, const char *skipped, struct watch_listener listener)
{
    struct watcher *watcher = memory_zeroed(1, sizeof *watcher);
    *watcher = (struct watcher){
        .listener = listener, .descriptor = -1, .top = NO_WATCH, .ancestor = NO_WATCH, .needs_walk = true};
    text_replace(&watcher->directory, directory);
    text_replace(&watcher->skipped, skipped);
    return watcher;
}

void watcher_close(struct watcher *watcher)
{
    if (!watcher)
        return;
    if (watcher->descriptor >= 0)
        (void)close(watcher->descriptor);
    for (size_t i = 0; i < watcher->watches.count; i++)
        free(watcher->watches.items[i].path);
    free(watcher->watches.items);
    free(watcher->directory);
    free(watcher->skipped);
    free(watcher);
}

int watcher_descriptor(const struct watcher *watcher)
{
    return watcher->descriptor;
}

const char *watcher_scan_reason(const struct watcher *watcher)
{
    return watcher->scan_reason;
}

static int compare_watches(const void *a, const void *b)
{
    return compare_i64(((const struct watch *)a)->id, ((const struct watch *)b)->id);
}

static struct watch *find_watch(const struct watcher *watcher, int id)
{
    const size_t count = watcher->watches.count;
    return count ? bsearch(&(struct watch){.id = id}, watcher->watches.items, count, sizeof(struct watch),
                           compare_watches)
                 : NULL;
}

static int add_watch(struct watcher *watcher, const char *full_path, uint32_t events)
{
    const int id = inotify_add_watch(watcher->descriptor, full_path, events);
    if (watcher->descriptor < 0)
        watcher->scan_reason = "no inotify instance is left (fs.inotify.max_user_instances)";
    else if (id < 0 && (errno == ENOSPC || errno == ENOMEM))
        watcher->scan_reason = "too few inotify watches are left (fs.inotify.max_user_watches)";
    return id;
}

static void remember_watch(struct watcher *watcher, int id, const char *path)
{
    if (!find_watch(watcher, id)) {
        const bool is_last =
            !watcher->watches.count || watcher->watches.items[watcher->watches.count - 1].id < id;
        VECTOR_PUSH(&watcher->watches, (struct watch){.id = id});
        if (!is_last)
            VECTOR_SORT(&watcher->watches, compare_watches);
    }
    struct watch *watch = find_watch(watcher, id);
    text_replace(&watch->path, path);
    watch->is_found = true;
}

static void forget_watch(struct watcher *watcher, struct watch *watch)
{
    text_replace(&watch->path, NULL);
    watcher->removed_watches++;
}

static void remove_watch(struct watcher *watcher, struct watch *watch)
{
    (void)inotify_rm_watch(watcher->descriptor, watch->id); /* The kernel may have dropped it already. */
    forget_watch(watcher, watch);
}

static void compact_watches(struct watcher *watcher)
{
    size_t kept = 0;
    for (size_t i = 0; i < watcher->watches.count; i++)
        if (watcher->watches.items[i].path)
            watcher->watches.items[kept++] = watcher->watches.items[i];
    watcher->watches.count = kept;
    watcher->removed_watches = 0;
}

/* A watch follows its directory wherever that is moved, so it has to go with the old path. */
static void drop_tree(struct watcher *watcher, const char *path)
{
    for (size_t i = 0; i < watcher->watches.count; i++) {
        struct watch *watch = &watcher->watches.items[i];
        if (watch->path && path_below(path, watch->path))
            remove_watch(watcher, watch);
    }
    watcher->listener.tree_changed(watcher->listener.context, path);
}

/* Links to directories are not followed: they may loop, and can only show the same traces again. */
static bool is_directory(const struct dirent *entry, const char *parent, struct arena *arena)
{
    struct stat status;
    if (entry->d_type != DT_UNKNOWN)
        return entry->d_type == DT_DIR;
    return lstat(path_join(arena, parent, entry->d_name), &status) == 0 && S_ISDIR(status.st_mode);
}

/* The watch comes before the listing, or a file made between the two would be missed. */
static void enter(struct watcher *watcher, const char *path, struct strings *pending, struct arena *arena)
{
    struct arena scratch = {0};
    const char *full_path = path_join(arena, watcher->directory, path);
    if (text_same(path_base(path), ".git") || (*path && text_same(full_path, watcher->skipped)))
        return;
    const int id = add_watch(watcher, full_path, TREE_EVENTS | (*path ? IN_DONT_FOLLOW : 0));
    if (id >= 0)
        remember_watch(watcher, id, path);
    DIR *listing = opendir(full_path);
    if (!listing && errno != ENOENT && errno != ENOTDIR)
        watcher->scan_reason = "a directory in it cannot be listed";
    for (const struct dirent *entry = NULL; listing && (entry = readdir(listing));) {
        if (text_same(entry->d_name, ".") || text_same(entry->d_name, ".."))
            continue;
        if (is_directory(entry, full_path, &scratch))
            VECTOR_PUSH(pending, path_join(arena, path, entry->d_name));
        else
            watcher->listener.file_changed(watcher->listener.context,
                                           path_join(&scratch, path, entry->d_name), FILE_TOUCHED);
    }
    if (listing)
        (void)closedir(listing);
    arena_release(&scratch);
}

static void walk(struct watcher *watcher, const char *top)
{
    struct arena arena = {0};
    struct strings pending = {0};
    VECTOR_PUSH(&pending, top);
    while (pending.count > 0) {
        const char *path = pending.items[--pending.count];
        enter(watcher, path, &pending, &arena);
    }
    free(pending.items);
    arena_release(&arena);
}

/* A hard or symbolic link is complete when it is created, and no close event follows. */
static bool is_link(const struct watcher *watcher, const char *path, struct arena *arena)
{
    struct stat status;
    return lstat(path_join(arena, watcher->directory, path), &status) == 0 &&
           (!S_ISREG(status.st_mode) || status.st_nlink > 1);
}

static bool is_forbidden(const struct watcher *watcher, const char *path, struct arena *arena)
{
    return access(path_join(arena, watcher->directory, path), R_OK | X_OK) != 0 && errno == EACCES;
}

static void handle_event(struct watcher *watcher, const struct inotify_event *event, struct arena *arena)
{
    struct watch *watch = find_watch(watcher, event->wd);
    watcher->needs_walk |= (event->mask & IN_Q_OVERFLOW) != 0;
    if (watch && watch->path && (event->mask & IN_IGNORED))
        forget_watch(watcher, watch);
    if (!watch || !watch->path)
        return;
    if (!event->len) {
        watcher->needs_walk |= (event->mask & IN_ATTRIB) && is_forbidden(watcher, watch->path, arena);
        return;
    }
    const char *path = path_join(arena, watch->path, event->name);
    if (!(event->mask & IN_ISDIR)) {
        if (!(event->mask & IN_CREATE) || is_link(watcher, path, arena))
            watcher->listener.file_changed(watcher->listener.context, path,
                                           event->mask & IN_CLOSE_WRITE ? FILE_CLOSED : FILE_TOUCHED);
    } else if (event->mask & IN_MOVED_FROM) {
        drop_tree(watcher, path);
    } else if (event->mask & (IN_CREATE | IN_MOVED_TO)) {
        walk(watcher, path);
    }
}

/* Stops after a read that is at most half full, so that a constant writer cannot keep it here for ever. */
static void read_events(struct watcher *watcher)
{
    _Alignas(struct inotify_event) char events[EVENT_BUFFER_BYTES];
    for (ssize_t length = sizeof events; length > (ssize_t)sizeof events / 2;) {
        struct arena arena = {0};
        length = read(watcher->descriptor, events, sizeof events);
        for (ssize_t at = 0; at < length;) {
            const struct inotify_event *event = (const struct inotify_event *)&events[at];
            handle_event(watcher, event, &arena);
            at += (ssize_t)(sizeof *event + event->len);
        }
        arena_release(&arena);
    }
}

static void watch_ancestor(struct watcher *watcher)
{
    struct arena arena = {0};
    int id = NO_WATCH;
    for (const char *path = watcher->directory; id < 0 && path[1];) {
        path = path_parent(&arena, path);
        id = add_watch(watcher, path, NAME_EVENTS);
    }
    if (watcher->ancestor != NO_WATCH && watcher->ancestor != id && !find_watch(watcher, watcher->ancestor))
        (void)inotify_rm_watch(watcher->descriptor, watcher->ancestor);
    watcher->ancestor = id;
    arena_release(&arena);
}

/* Watching a path again gives the same id only for the same directory, even if its inode was reused. */
static void follow_top(struct watcher *watcher)
{
    /* With `mkdir -p`, each level may appear before the one above it is watched. */
    for (int before = watcher->ancestor + 1; before != watcher->ancestor;) {
        before = watcher->ancestor;
        watch_ancestor(watcher);
    }
    const int top = add_watch(watcher, watcher->directory, TREE_EVENTS);
    watcher->needs_walk |= top != watcher->top;
    watcher->top = top;
}

/* Removing a watch is itself an event, so only those that the walk does not find again are removed.
 * Otherwise a tree with more directories than the queue holds would overflow it for ever. */
static void walk_all(struct watcher *watcher)
{
    watcher->needs_walk = false;
    watcher->scan_reason = file_is_local(watcher->directory) ? NULL : "it is not on a local file system";
    for (size_t i = 0; i < watcher->watches.count; i++)
        watcher->watches.items[i].is_found = false;
    watcher->listener.tree_changed(watcher->listener.context, "");
    walk(watcher, "");
    for (size_t i = 0; i < watcher->watches.count; i++)
        if (watcher->watches.items[i].path && !watcher->watches.items[i].is_found)
            remove_watch(watcher, &watcher->watches.items[i]);
}

void watcher_drain(struct watcher *watcher, bool must_be_complete)
{
    if (watcher->descriptor < 0)
        watcher->descriptor = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    else
        read_events(watcher);
    follow_top(watcher);
    if (watcher->needs_walk || (watcher->scan_reason && must_be_complete))
        walk_all(watcher);
    if (watcher->removed_watches > watcher->watches.count / 2)
        compact_watches(watcher);
}
