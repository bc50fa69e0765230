/* One question to the daemon, and its form on the wire (docs/protocol.md). */
#pragma once

#include "buildtally/command.h"
#include "buildtally/environment.h"
#include "buildtally/error.h"
#include "buildtally/text.h"
#include "buildtally/time_zone.h"

enum { PROTOCOL_VERSION = 1, REQUEST_MAX_BYTES = 16 << 20 };

struct request {
    enum command_id command;
    const char **arguments;
    size_t argument_count;
    const char *options[OPTION_COUNT]; /* NULL when not given; "" for a switch that is on. */
    const char *cwd;                   /* What relative paths start from. */
    const char *version;               /* The client's, so that a newer one can replace the daemon. */
    bool wants_progress;
    bool wants_stream; /* The output may come ahead of the reply, instead of in a file. */
    /* The client's. A request without them gets the daemon's. */
    struct environment environment;
    struct time_zone time_zone;
};

/* Both fail with a spelling suggestion. */
bool request_set_command(struct request *request, const char *name, struct error *err);
bool request_find_option(const struct request *request, const char *name, enum option_id *id,
                         struct error *err);
/* Whether the arguments and option values suit the command. The getters below rely on it. */
bool request_check(const struct request *request, struct error *err);

/* NULL past the last one. */
const char *request_argument(const struct request *request, size_t index);
int64_t request_count(const struct request *request, enum option_id id, int64_t otherwise);
/* In microseconds since 1970. */
int64_t request_moment(const struct request *request, enum option_id id, int64_t otherwise);
/* `path` made absolute, with symbolic links resolved. */
const char *request_path(const struct request *request, const char *path, struct arena *arena);

/* Appends one line. */
void request_encode(const struct request *request, struct buffer *out);
bool request_decode(struct request *request, const char *line, struct arena *arena, struct error *err);
