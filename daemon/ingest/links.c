/* What surrounds the trace of a link, or of a run of opt or llc. */
#include "buildtally/file.h"
#include "ingest/session.h"
#include "store/names.h"

/* opt and llc are run by hand, so only a linker's output has left when no rule makes it. */
static bool is_by_linker(struct ingest *ingest, const struct unit *unit, struct arena *arena)
{
    const char *tool = store_name(ingest->store, SPAN_OTHER, unit->stored.compile.tool, arena);
    return tool && strstr(tool, "lld");
}

static bool has_left(struct ingest *ingest, const struct unit *unit, struct arena *arena)
{
    const struct link_list *list = &ingest->link_list;
    return list->targets.count && unit->stored.compile.began_us < list->written_us &&
           is_by_linker(ingest, unit, arena) && !units_is_in_sub_build(ingest, unit->stored.trace, arena);
}

void links_look(struct ingest *ingest, struct unit *unit, struct arena *arena)
{
    struct stored_unit *stored = &unit->stored;
    const char *target = NULL;
    unit->is_dropped = false;
    /* The name of a trace that was chosen by hand says nothing of its output. */
    if (!text_ends(stored->trace, LINK_TRACE_EXTENSION))
        return;
    if (!unit->output)
        unit->output = arena_copy(&ingest->arena, stored->trace, path_stem(stored->trace).length);
    struct error err = {0};
    if (!link_list_update(&ingest->link_list, ingest->layout.roots.build, ingest->layout.roots.origin,
                          ingest->environment, &err))
        surroundings_note_problem(ingest, &err);
    if (!link_list_find(&ingest->link_list, unit->output, &target))
        unit->is_dropped = has_left(ingest, unit, arena);
    if (target && !text_same(target, stored->target)) {
        stored->target = arena_string(&ingest->arena, target);
        unit->is_unsaved = true;
    }
}
