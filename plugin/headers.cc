#include "headers.h"

#include "clock.h"
#include "trace.h"

namespace buildtally
{

/* They are listed in the order in which they were entered, so a parent comes before its children. */
struct inclusion {
    const char *path;
    unsigned parent;
    int64_t own_ns;
    int64_t start_ns, own_start_ns; /* In the trace, where its own time follows that of its children. */
};

/* The locations from `start` until the next range lie in one inclusion. */
struct location_range {
    location_t start;
    unsigned inclusion;
};

enum { MAIN_FILE = 0 };

static vec<inclusion> inclusions;
static vec<location_range> ranges;
static unsigned being_lexed = MAIN_FILE;
static int64_t billed_until_ns;
static void (*gcc_file_change)(cpp_reader *, const line_map_ordinary *);

static int64_t bill_inclusion(unsigned index, int64_t now_ns)
{
    const int64_t gap_ns = MAX(now_ns - billed_until_ns, 0);
    inclusions[index].own_ns += gap_ns;
    billed_until_ns += gap_ns;
    return gap_ns;
}

static void note_file_change(const line_map_ordinary *map)
{
    bill_inclusion(being_lexed, clock_now_ns());
    if (map->reason == LC_ENTER) {
        inclusions.safe_push({xstrdup(map->to_file ? map->to_file : ""), being_lexed, 0, 0, 0});
        being_lexed = inclusions.length() - 1;
    } else {
        being_lexed = inclusions[being_lexed].parent;
    }
    /* A precompiled header brings its own numbering, which may be behind ours. */
    while (!ranges.is_empty() && ranges.last().start >= map->start_location)
        ranges.pop();
    ranges.safe_push({map->start_location, being_lexed});
}

static void on_file_change(cpp_reader *reader, const line_map_ordinary *map)
{
    /* Ours comes first, because GCC's enters the next -include file before it returns. */
    if (map && (map->reason == LC_ENTER || map->reason == LC_LEAVE))
        note_file_change(map);
    if (gcc_file_change)
        gcc_file_change(reader, map);
}

void headers_start()
{
    inclusions.safe_push({nullptr, MAIN_FILE, 0, 0, 0});
    /* PLUGIN_INCLUDE_FILE does not tell entering a file from returning to it. */
    cpp_callbacks *callbacks = cpp_get_callbacks(parse_in);
    gcc_file_change = callbacks->file_change;
    callbacks->file_change = on_file_change;
}

static unsigned inclusion_at(location_t where)
{
    where = linemap_resolve_location(line_table, where, LRK_MACRO_EXPANSION_POINT, nullptr);
    where = LOCATION_LOCUS(where);
    unsigned low = 0;
    for (unsigned high = ranges.length(); low < high;) {
        const unsigned middle = (low + high) / 2;
        if (ranges[middle].start <= where)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? ranges[low - 1].inclusion : unsigned{MAIN_FILE};
}

int64_t headers_bill(location_t where, int64_t now_ns)
{
    return bill_inclusion(inclusion_at(where), now_ns);
}

int64_t headers_billed_until_ns()
{
    return billed_until_ns;
}

/* Writes the inclusion `open` and its parents, up to but without `ancestor`. */
static void close_inclusions(unsigned open, unsigned ancestor, int64_t *now_ns)
{
    for (; open != ancestor; open = inclusions[open].parent) {
        inclusion &closed = inclusions[open];
        closed.own_start_ns = *now_ns;
        *now_ns += closed.own_ns;
        trace_span("Source", closed.path, closed.start_ns, *now_ns);
    }
}

void headers_write()
{
    int64_t now_ns = 0;
    for (unsigned i = 1; i < inclusions.length(); i++) {
        close_inclusions(i - 1, inclusions[i].parent, &now_ns);
        inclusions[i].start_ns = now_ns;
    }
    close_inclusions(inclusions.length() - 1, MAIN_FILE, &now_ns);
    inclusions[MAIN_FILE].own_start_ns = now_ns;
    trace_total("Source", {now_ns, inclusions.length() - 1});
}

int64_t headers_own_start_ns(location_t where)
{
    return inclusions[inclusion_at(where)].own_start_ns;
}

} // namespace buildtally
