#include "buildtally/home.h"

#include "buildtally/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/utsname.h>
#include <unistd.h>

/* The XDG specification says to ignore relative values. */
static const char *absolute_variable(const char *name)
{
    const char *value = getenv(name);
    return value && value[0] == '/' ? value : NULL;
}

/* Two state directories may share a runtime directory, so the socket is named after the state directory. */
static const char *socket_name(struct arena *arena, const char *state)
{
    uint32_t tag = 0;
    for (const char *at = state; *at; at++)
        tag = tag * 31 + (uint8_t)*at;
    return arena_format(arena, "buildtally/socket-%08" PRIx32, tag);
}

static const char *chosen_home(void)
{
    const char *chosen = getenv("BUILDTALLY_HOME");
    return chosen && *chosen ? chosen : NULL;
}

/* $BUILDTALLY_HOME, else our directory in the one that the XDG `variable` names, or in its default. */
static const char *find_directory(const char *variable, const char *in_home, struct arena *arena,
                                  struct error *err)
{
    const char *chosen = chosen_home();
    char cwd[PATH_MAX] = "";
    if (chosen && chosen[0] != '/' && !getcwd(cwd, sizeof cwd))
        error_system(err, "cannot find the working directory");
    else if (chosen)
        return path_join(arena, cwd, chosen);
    else if (absolute_variable(variable))
        return path_join(arena, absolute_variable(variable), "buildtally");
    else if (absolute_variable("HOME"))
        return path_join(arena, path_join(arena, absolute_variable("HOME"), in_home), "buildtally");
    else
        error_set(err, ERROR_USAGE, "none of BUILDTALLY_HOME, %s and HOME is set", variable);
    return NULL;
}

const char *home_find_cache(struct arena *arena, struct error *err)
{
    const char *directory = find_directory("XDG_CACHE_HOME", ".cache", arena, err);
    return directory && chosen_home() ? path_join(arena, directory, "cache") : directory;
}

bool home_find(struct home *home, struct arena *arena, struct error *err)
{
    const char *chosen = chosen_home();
    const char *state = find_directory("XDG_STATE_HOME", ".local/state", arena, err);
    if (!state)
        return false;
    struct utsname system;
    if (uname(&system) != 0)
        return error_system(err, "cannot find the name of this host");
    state = path_resolve(arena, state);
    home->host = arena_string(arena, system.nodename);
    const char *own = arena_format(arena, "%s/host-%s", state, home->host);
    home->state = file_is_directory(own) ? own : state;
    home->state_of_host = home->state == own ? NULL : own;
    home->may_be_shared = !chosen && !file_is_local(state);
    home->lock = path_join(arena, home->state, "daemon.lock");
    home->log = path_join(arena, home->state, "daemon.log");
    home->address = path_join(arena, home->state, "socket");
    const char *runtime = chosen ? NULL : absolute_variable("XDG_RUNTIME_DIR");
    home->socket = runtime && access(runtime, W_OK) == 0
                       ? path_join(arena, runtime, socket_name(arena, home->state))
                       : home->address;
    return true;
}

/* A socket address holds only 107 bytes of path, so a longer path is reached through a descriptor of its
 * directory. */
static int open_socket(const char *path, bool listens)
{
    struct arena arena = {0};
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int directory = -1;
    if (strlen(path) >= sizeof address.sun_path) {
        directory = open(path_parent(&arena, path), O_PATH | O_DIRECTORY | O_CLOEXEC);
        path = arena_format(&arena, "/proc/self/fd/%d/%s", directory, path_base(path));
    }
    (void)snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    const struct sockaddr *generic = (const struct sockaddr *)&address;
    const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const bool ok =
        fd >= 0 && (listens ? bind(fd, generic, sizeof address) : connect(fd, generic, sizeof address)) == 0;
    const int cause = errno;
    if (directory >= 0)
        (void)close(directory);
    if (!ok && fd >= 0)
        (void)close(fd);
    arena_release(&arena);
    errno = cause;
    return ok ? fd : -1;
}

int home_connect(const struct home *home)
{
    return open_socket(home->address, false);
}

int home_bind(const struct home *home)
{
    return open_socket(home->socket, true);
}

bool home_trusts(int connection)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}
