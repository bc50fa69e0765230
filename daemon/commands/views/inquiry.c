#include "commands/views/inquiry.h"

#include "commands/handlers.h"

bool inquiry_ask(struct query *query, struct inquiry inquiry, struct reply *reply, struct error *err)
{
    struct request request = {.command = inquiry.command,
                              .arguments = inquiry.arguments,
                              .argument_count = inquiry.arguments[1] ? 2 : inquiry.arguments[0] != NULL,
                              .cwd = query->request->cwd,
                              .environment = query->request->environment,
                              .time_zone = query->request->time_zone};
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (command_has(&commands[inquiry.command], id))
            request.options[id] = query_option(query, id);
    request.options[OPTION_BY] = inquiry.by;
    request.options[OPTION_LIMIT] = inquiry.limit;
    request.options[OPTION_PROJECT] = inquiry.only_project ? "" : NULL;

    struct query inner = *query;
    inner.request = &request;
    inner.reply = reply;
    inner.arena = &reply->arena;
    inner.err = err;
    return query_handlers[inquiry.command](&inner);
}
