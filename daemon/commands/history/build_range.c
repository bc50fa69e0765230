#include "commands/history/build_range.h"

#include "buildtally/format.h"
#include "store/compiles.h"

bool build_range_find(struct query *query, struct selection_options wanted, struct build_range *range)
{
    struct ref newest = {query->database, {.id = BUILD_NOW}};
    const int64_t since_us = wanted.has_since ? wanted.since_us : INT64_MIN;
    if (wanted.at && !ref_resolve(query, wanted.at, &newest))
        return false;

    const struct builds all = store_builds(newest.database->store, newest.build.id, -1, query->arena);
    *range = (struct build_range){newest.database, {.items = all.items}};
    for (size_t i = 0; i < all.count; i++)
        if (build_is_listed(&all.items[i]) && all.items[i].ended_us >= since_us)
            range->builds.items[range->builds.count++] = all.items[i];
    if (!range->builds.count && wanted.has_since)
        reply_say(query->reply, BLOCK_NOTE, "nothing was built since %s",
                  format_date_in(query->request->time_zone, since_us).text);
    else if (!range->builds.count)
        reply_say(query->reply, BLOCK_NOTE, "no build has been seen in '%s'; 'buildtally status' says why",
                  newest.database->layout.roots.build);
    return true;
}
