/* One question being answered, on a worker. A handler fills `reply`, or fails with `err`. */
#pragma once

#include "buildtally/privacy.h"
#include "buildtally/reply.h"
#include "buildtally/request.h"
#include "commands/client_stream.h"
#include "commands/readers.h"

#include <stdio.h>

struct ingest;

/* What the server knows of a build directory. */
struct watched {
    const char *path;
    struct readers *readers;
    const char *failure;       /* Why it could not be brought up to date, else NULL. */
    const char *rescan_reason; /* Why each query has to rescan it, else NULL. */
    bool is_asleep;
    struct progress scan; /* Of a scan that was not waited for; zeros for none. */
};

struct query {
    const struct request *request;
    struct reply *reply;
    struct arena *arena; /* The reply's, so whatever is in it may be put in a cell. */
    struct error *err;
    const atomic_bool *cancelled; /* Set when the client goes away. A store notices by itself. */
    const char *temp_directory;
    struct client_stream *stream; /* NULL unless the client takes its output that way. */

    /* One for a command with COMMAND_SYNC, none with --db, and any number for status. */
    const struct watched *directories;
    size_t directory_count;
    struct ingest *ingest; /* Only for a command with COMMAND_WRITES. */
    bool is_shared;        /* The answer is a report, Markdown or SARIF, and so may leave the machine. */
    bool ends_run;         /* This is the second `run` of its connection. */

    struct database *database;          /* The directory's or that of --db; NULL for neither. */
    VECTOR(struct database *) exported; /* All that were opened, to be closed at the end. */
};

typedef bool (*query_handler)(struct query *query);

/* For a part of an answer that has a reply of its own. Exported databases that it needs must be open already.
 */
static inline struct query query_for_part(const struct query *query, struct reply *reply, struct error *err)
{
    struct query part = *query;
    part.reply = reply;
    part.arena = &reply->arena;
    part.err = err;
    return part;
}

/* A database that a user names. It stays open until the query ends. NULL on failure. */
struct database *query_open_exported(struct query *query, const char *path);
/* Closes them all, and reports a failure that happened in one. */
bool query_close_exported(struct query *query);
/* The temporary file that the client's -o will receive: as a path, or opened for text, in which the user's
 * home becomes `~`. NULL on failure. */
const char *query_output_path(struct query *query);
FILE *query_open_output(struct query *query);
/* Goes straight to the client if that takes a stream. The caller hides the home, and writes large pieces. */
FILE *query_open_stream(struct query *query);
/* Fails if any write to it did. */
bool query_close_output(struct query *query, FILE *output);

static inline const char *query_option(const struct query *query, enum option_id id)
{
    return query->request->options[id];
}

static inline struct user_home query_home(const struct query *query)
{
    return privacy_find_home(query->request->environment, query->arena);
}
