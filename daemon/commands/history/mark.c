#include "commands/handlers.h"
#include "ingest/ingest.h"
#include "store/builds.h"
#include "store/compiles.h"

#include <inttypes.h>

bool query_mark(struct query *query)
{
    const char *label = request_argument(query->request, 0);
    if (!*label || label[0] == '@' || text_ends(label, ".db"))
        return error_set(query->err, ERROR_USAGE,
                         "a label cannot be empty, start with '@' or end with '.db'");
    struct store *store = ingest_store(query->ingest);
    if (!store_latest_build(store, BUILD_NOW, query->arena).units)
        return store_ok(store, query->err) &&
               error_set(query->err, ERROR_MISSING, "there is no state to mark: nothing is built");
    if (!ingest_end_build(query->ingest, query->err))
        return false;
    store_begin(store);
    const struct build build = store_latest_build(store, BUILD_NOW, query->arena);
    const struct labels labels = store_labels(store, query->arena);
    for (size_t i = 0; i < labels.count; i++)
        if (text_same(labels.items[i].name, label) && labels.items[i].build != build.id)
            reply_say(query->reply, BLOCK_NOTE, "'%s' used to name @%" PRId64, label, labels.items[i].build);
    store_put_label(store, label, build.id);
    reply_fact(query->reply, "label", cell_text(label));
    reply_fact(query->reply, "build", cell_integer(build.id));
    reply_say(query->reply, BLOCK_TEXT,
              "Marked @%" PRId64 " as '%s'. After the next build, compare with `buildtally diff %s`",
              build.id, label, text_for_shell(label, query->arena));
    return store_end(store, query->err);
}
