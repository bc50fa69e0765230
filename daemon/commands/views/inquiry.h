/* A question that one answer asks of another command, about the same snapshot and the same selection. */
#pragma once

#include "commands/query.h"

struct inquiry {
    enum command_id command;
    const char *arguments[2]; /* Those that are given come first. */
    const char *by, *limit;   /* NULL for the command's default. */
    bool only_project;
};

/* Fills the zeroed `reply`, which is to be released even on failure. The command gets those of the query's
 * filters that it knows. Any exported database that it needs must be open in `query` already. */
bool inquiry_ask(struct query *query, struct inquiry inquiry, struct reply *reply, struct error *err);
