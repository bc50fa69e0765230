#include "commands/history/window.h"

#include "buildtally/format.h"
#include "store/compiles.h"

bool window_find(struct query *query, struct window *window)
{
    struct ref newest = {query->database, {.id = BUILD_NOW}};
    const int64_t since_us = request_moment(query->request, OPTION_SINCE, INT64_MIN);
    if (query_option(query, OPTION_AT) && !ref_resolve(query, query_option(query, OPTION_AT), &newest))
        return false;

    const struct builds all = store_builds(newest.database->store, newest.build.id, -1, query->arena);
    *window = (struct window){newest.database, {.items = all.items}};
    for (size_t i = 0; i < all.count; i++)
        if (build_is_listed(&all.items[i]) && all.items[i].ended_us >= since_us)
            window->builds.items[window->builds.count++] = all.items[i];
    if (!window->builds.count && since_us != INT64_MIN)
        reply_say(query->reply, BLOCK_NOTE, "nothing was built since %s",
                  format_date_in(query->request->time_zone, since_us).text);
    else if (!window->builds.count)
        reply_say(query->reply, BLOCK_NOTE, "no build has been seen in '%s'; 'buildtally status' says why",
                  newest.database->layout.roots.build);
    return true;
}
