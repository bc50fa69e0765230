#include "server/server.h"

#include "base/log.h"
#include "buildtally/file.h"

#include <dirent.h>
#include <limits.h>
#include <sys/inotify.h>
#include <unistd.h>

enum { BACKLOG = 1024 };

static uint64_t inode_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_ino : 0;
}

static void server_stop(void *context)
{
    struct server *server = context;
    if (server->is_stopping)
        return;
    server->is_stopping = true;
    log_line("stopping");
    /* If the socket is no longer ours, it may be the next daemon's. */
    if (inode_of(server->home->socket) == server->socket_inode) {
        (void)unlink(server->home->socket);
        (void)unlink(server->home->address);
    }
    uv_close((uv_handle_t *)&server->listener, NULL);
    for (size_t i = 0; i < COUNT_OF(server->signals); i++)
        uv_close((uv_handle_t *)&server->signals[i], NULL);
    if (server->home_poll.data)
        uv_close((uv_handle_t *)&server->home_poll, NULL);
    connections_close(&server->connections);
    for (size_t i = 0; i < server->watches.all.count; i++)
        directory_shut_down(server->watches.all.items[i]);
}

static void on_signal(uv_signal_t *handle, int number)
{
    (void)number;
    server_stop(handle->data);
}

/* A daemon that nobody can reach would only keep the next one from starting. */
static void on_home_changed(uv_poll_t *handle, int status, int events)
{
    (void)status, (void)events;
    struct server *server = handle->data;
    char ignored[sizeof(struct inotify_event) + NAME_MAX + 1];
    while (read(server->home_inotify, ignored, sizeof ignored) > 0)
        continue;
    if (inode_of(server->home->address) != server->socket_inode || !file_exists(server->home->lock)) {
        log_line("the socket or the state directory was removed");
        server_stop(server);
    }
}

/* This uses inotify directly, because uv_fs_event would also wake the loop for every write to a database. */
static void watch_home(struct server *server)
{
    const uint32_t removals = IN_DELETE | IN_MOVED_FROM | IN_MOVE_SELF;
    const int descriptor = server->home_inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (inotify_add_watch(descriptor, server->home->state, removals) >= 0 &&
        inotify_add_watch(descriptor, path_parent(&server->arena, server->home->socket), removals) >= 0 &&
        uv_poll_init(&server->loop, &server->home_poll, descriptor) == 0) {
        server->home_poll.data = server;
        uv_poll_start(&server->home_poll, UV_READABLE, on_home_changed);
    } else {
        log_line("cannot watch '%s': if the socket is removed, end this process with SIGTERM",
                 server->home->state);
    }
}

static void on_connection(uv_stream_t *listener, int status)
{
    if (status < 0)
        log_line("cannot accept a connection: %s", uv_strerror(status));
    else
        connections_accept(listener->data, listener);
}

/* Any files there were left by a daemon that was killed. */
static void empty_temp_directory(const char *path)
{
    struct arena arena = {0};
    DIR *listing = opendir(path);
    for (const struct dirent *entry = NULL; listing && (entry = readdir(listing));)
        (void)unlink(path_join(&arena, path, entry->d_name));
    if (listing)
        (void)closedir(listing);
    arena_release(&arena);
}

/* BUILDTALLY_HOME can name any directory, and one such as /tmp must stay open to others. */
static bool make_private(const char *folder, struct error *err)
{
    struct stat status;
    if (stat(folder, &status) != 0)
        return error_system(err, "cannot use the directory '%s'", folder);
    if (status.st_uid != geteuid() || (status.st_mode & S_ISVTX))
        return error_set(err, ERROR_USAGE, "the directory '%s' is shared, or belongs to another user",
                         folder) ||
               error_hint(err, "set BUILDTALLY_HOME to a directory that only buildtally uses");
    return chmod(folder, status.st_mode & S_IRWXU) == 0 ||
           error_system(err, "cannot make the directory '%s' private", folder);
}

static int bind_socket(struct server *server, struct error *err)
{
    const struct home *home = server->home;
    const char *folder = path_parent(&server->arena, home->socket);
    if (!file_make_directories(folder, err) || !make_private(folder, err))
        return -1;
    (void)unlink(home->socket);
    (void)unlink(home->address);
    const int fd = home_bind(home);
    if (fd < 0 || (home->socket != home->address && symlink(home->socket, home->address) != 0)) {
        error_system(err, "cannot create the socket '%s'", home->socket);
        return -1;
    }
    server->socket_inode = inode_of(home->socket);
    return fd;
}

static int start_handles(struct server *server, int socket)
{
    static const int numbers[] = {SIGTERM, SIGINT};

    int result = uv_loop_init(&server->loop);
    result = result ? result : uv_pipe_init(&server->loop, &server->listener, false);
    result = result ? result : uv_pipe_open(&server->listener, socket);
    result = result ? result : uv_listen((uv_stream_t *)&server->listener, BACKLOG, on_connection);
    server->listener.data = &server->connections;
    for (size_t i = 0; i < COUNT_OF(numbers) && !result; i++) {
        result = uv_signal_init(&server->loop, &server->signals[i]);
        result = result ? result : uv_signal_start(&server->signals[i], on_signal, numbers[i]);
        server->signals[i].data = server;
    }
    if (!result)
        watch_home(server);
    return result;
}

bool server_listen(struct server *server, const struct home *home, struct error *err)
{
    *server = (struct server){.home = home};
    server->dispatcher =
        (struct dispatcher){.watches = &server->watches,
                            .temp_directory = path_join(&server->arena, home->state, "daemon.spool")};
    server->connections = (struct connections){
        .dispatcher = &server->dispatcher, .on_stop_request = server_stop, .context = server};
    const int socket = bind_socket(server, err);
    if (socket < 0)
        return false;
    const int result = start_handles(server, socket);
    return result == 0 ||
           error_set(err, ERROR_SYSTEM, "cannot listen on '%s': %s", home->socket, uv_strerror(result));
}

void server_run(struct server *server)
{
    log_line("buildtallyd %s started as process %d", BUILDTALLY_VERSION, getpid());
    empty_temp_directory(server->dispatcher.temp_directory);
    watches_open(&server->watches, &server->loop, server->home->state);
    uv_run(&server->loop, UV_RUN_DEFAULT);
    for (size_t i = 0; i < server->watches.all.count; i++)
        directory_destroy(server->watches.all.items[i]);
    (void)uv_loop_close(&server->loop);
    free(server->watches.all.items);
    free(server->connections.open.items);
    free(server->dispatcher.waiting.items);
    arena_release(&server->arena);
}
