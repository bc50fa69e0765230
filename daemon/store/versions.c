#include "store/versions.h"

#include "base/map.h"
#include "model/pack.h"
#include "store/sql.h"

/* Callers use a version as an index, so a damaged one must not get through. */
static bool may_be_version(struct store *store, uint32_t id)
{
    if (id > store->last_version)
        store->last_version = sql_integer(store, SQL_LAST_VERSION, NO_SPAN_KIND, NO_VALUES);
    return id <= store->last_version;
}

uint32_t store_intern_version(struct store *store, const struct version *version)
{
    const int64_t known = sql_integer(store, SQL_FIND_VERSION, NO_SPAN_KIND,
                                      VALUES(as_integer(version->file), as_integer(version->hash)));
    if (known)
        return (uint32_t)known;
    const int64_t added =
        sql_run(store, SQL_ADD_VERSION, NO_SPAN_KIND,
                VALUES(as_integer(version->file), as_integer(version->hash), as_integer(version->lines),
                       as_text(version->includes ? version->includes : "")));
    return added ? (uint32_t)sqlite3_last_insert_rowid(store->db) : 0;
}

bool store_version(struct store *store, uint32_t id, struct version *version, struct arena *arena)
{
    struct cursor row = sql_select(store, SQL_VERSION, NO_SPAN_KIND, VALUES(as_integer(id)));
    *version = (struct version){.includes = ""};
    if (!cursor_next(&row))
        return false;
    version->file = cursor_id(&row);
    version->hash = cursor_integer(&row);
    version->lines = cursor_integer(&row);
    version->includes = cursor_required_copy(&row, arena);
    cursor_close(&row);
    return true;
}

uint32_t store_version_file(struct store *store, uint32_t id)
{
    return (uint32_t)sql_integer(store, SQL_VERSION, NO_SPAN_KIND, VALUES(as_integer(id)));
}

struct ids store_version_files(struct store *store, struct arena *arena)
{
    struct ids files = {0};
    struct cursor rows = sql_select(store, SQL_VERSION_FILES, NO_SPAN_KIND, NO_VALUES);
    while (cursor_next(&rows)) {
        const uint32_t id = cursor_id(&rows);
        VECTOR_EXTEND(&files, (size_t)id + 1);
        files.items[id] = cursor_id(&rows);
    }
    arena_adopt(arena, files.items);
    return files;
}

struct version_files store_load_version_files(struct store *store, struct arena *arena)
{
    return (struct version_files){store_version_files(store, arena)};
}

void store_add_users(struct store *store, uint32_t version, int64_t change)
{
    sql_run(store, SQL_ADD_USERS, NO_SPAN_KIND, VALUES(as_integer(version), as_integer(change)));
}

int64_t store_dependents(struct store *store, uint32_t file)
{
    return sql_integer(store, SQL_DEPENDENTS, NO_SPAN_KIND, VALUES(as_integer(file)));
}

void store_read_version_uses(struct store *store, struct version_uses *uses)
{
    struct cursor rows =
        sql_select(store, SQL_VERSION_USES, NO_SPAN_KIND, VALUES(as_integer((int64_t)uses->count)));
    while (cursor_next(&rows)) {
        const uint32_t id = cursor_id(&rows);
        if (!may_be_version(store, id)) {
            store_report_damage(store);
            continue;
        }
        VECTOR_EXTEND(uses, (size_t)id + 1);
        uses->items[id].file = cursor_id(&rows);
        uses->items[id].has_hash = cursor_integer(&rows) != HASH_UNKNOWN;
        uses->items[id].users = (int32_t)cursor_integer(&rows);
    }
}

static void visit_versions(struct cursor rows, version_visitor visit, void *context)
{
    while (cursor_next(&rows)) {
        const uint32_t id = cursor_id(&rows);
        const int64_t hash = cursor_integer(&rows);
        visit(context, id, hash, cursor_required_text(&rows).bytes);
    }
}

void store_visit_source_versions(struct store *store, uint32_t first, version_visitor visit, void *context)
{
    visit_versions(sql_select(store, SQL_SOURCE_VERSIONS, NO_SPAN_KIND, VALUES(as_integer(first))), visit,
                   context);
}

void store_visit_versions_in_use(struct store *store, version_visitor visit, void *context)
{
    visit_versions(sql_select(store, SQL_OWN_VERSIONS_IN_USE, NO_SPAN_KIND, NO_VALUES), visit, context);
}

void store_visit_settled_versions(struct store *store, version_visitor visit, void *context)
{
    visit_versions(sql_select(store, SQL_SETTLED_VERSIONS, NO_SPAN_KIND, NO_VALUES), visit, context);
}

int64_t store_object_hash(struct store *store, int64_t object)
{
    return sql_integer(store, SQL_OBJECT_HASH, NO_SPAN_KIND, VALUES(as_integer(object)));
}

void store_put_object_hash(struct store *store, int64_t object, int64_t hash)
{
    sql_run(store, SQL_PUT_OBJECT_HASH, NO_SPAN_KIND, VALUES(as_integer(object), as_integer(hash)));
}

int64_t store_intern_set(struct store *store, const struct ids *versions)
{
    if (!versions->count)
        return 0;
    const int64_t hash =
        (int64_t)digest_of(versions->items, versions->count * sizeof *versions->items, 0).low;
    const int64_t known = sql_integer(store, SQL_FIND_SET, NO_SPAN_KIND, VALUES(as_integer(hash)));
    if (known)
        return known;
    struct buffer packed = {0};
    struct pack_writer writer = pack_begin(NO_SPAN_KIND, &packed);
    for (size_t i = 0; i < versions->count; i++)
        pack_id(&writer, versions->items[i]);
    const int64_t added =
        sql_run(store, SQL_ADD_SET, NO_SPAN_KIND, VALUES(as_integer(hash), as_blob(pack_end(&writer))));
    free(packed.items);
    return added ? sqlite3_last_insert_rowid(store->db) : 0;
}

void store_set(struct store *store, int64_t id, struct ids *versions)
{
    versions->count = 0;
    if (!id)
        return;
    struct cursor row = sql_select(store, SQL_SET, NO_SPAN_KIND, VALUES(as_integer(id)));
    while (cursor_next(&row)) {
        struct pack_reader reader = unpack_begin(NO_SPAN_KIND, cursor_blob(&row));
        uint32_t version = 0;
        while (unpack_id(&reader, &version) && may_be_version(store, version))
            VECTOR_PUSH(versions, version);
        if (unpack_failed(&reader) || version > store->last_version)
            store_report_damage(store);
    }
}

void store_set_files(struct store *store, const struct version_files *known, int64_t id, struct ids *files)
{
    store_set(store, id, files);
    for (size_t i = 0; i < files->count; i++)
        files->items[i] = version_file(known, files->items[i]);
}
