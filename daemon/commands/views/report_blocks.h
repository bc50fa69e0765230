/* The report's data: named blocks of JSON, each compressed by itself, so that the page unpacks only those
 * that it shows. page/script/data.js gives their types. */
#pragma once

#include "commands/query.h"

/* A build of up to so many units gets longer breakdowns and finer flame graphs. */
enum { SMALL_BUILD_UNITS = 1000 };

/* Release one with blocks_release(). */
struct blocks {
    struct user_home home;
    struct buffer json;     /* The block that is being made. */
    struct buffer elements; /* The finished ones, as HTML. */
};

/* A part of the report that is one of the command line's answers. It must not move once it is begun. */
struct answer {
    struct query query;
    struct reply reply;
    struct error err;
};

static inline void answer_begin(struct answer *answer, const struct query *whole)
{
    *answer = (struct answer){query_for_part(whole, &answer->reply, &answer->err), .reply = {.file = NULL}};
}

/* These add to the block. `lead` is JSON already. */
void blocks_add_integer(struct blocks *blocks, const char *lead, int64_t integer);
void blocks_add_text(struct blocks *blocks, const char *lead, const char *text);
void blocks_add_texts(struct blocks *blocks, const char *lead, const char *const *texts, size_t count);
/* With its names as people spell them; or its error, unless `ok`. */
void blocks_add_answer(struct blocks *blocks, const char *lead, struct answer *answer, bool ok);
/* Adds `end`, hides the home directory, and makes the block an element. */
void blocks_finish(struct blocks *blocks, const char *end, const char *id);
void blocks_release(struct blocks *blocks);
