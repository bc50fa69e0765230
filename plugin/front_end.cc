#include "front_end.h"

#include "clock.h"
#include "headers.h"
#include "sampler.h"
#include "templates.h"
#include "trace.h"

namespace buildtally
{

static enum { STAGE_LEXING, STAGE_PARSING, STAGE_FINISHED } stage;
static total parsed_classes, parsed_functions, parsed_declarations;
static int64_t instantiated_functions;

/* Some slow code, such as a static_assert, calls no hook. So samples note the position too, and the next
 * hook bills them. The sampler fills this queue and the hooks empty it. */
struct sighting {
    location_t where;
    int64_t at_ns;
};

enum { MOST_SIGHTINGS = 1 << 10 };

static volatile sighting sightings[MOST_SIGHTINGS];
static volatile unsigned sightings_made, sightings_billed;
static int64_t last_sample_ns;

/* An instantiation is billed to the code that asked for it, even when it is put off to the end of the unit,
 * and not to the template's own header. */
static location_t present_origin()
{
    const tinst_level *level = is_cxx() ? current_instantiation() : nullptr;
    if (!level)
        return is_cxx() && at_eof ? UNKNOWN_LOCATION : input_location;
    /* The bound is for a sample, which may catch the chain half linked. */
    for (int i = 0; level->next && i < 1 << 14; i++)
        level = level->next;
    return level->locus;
}

static bool is_saving_pch()
{
    return pch_file && at_eof;
}

static void take_sample()
{
    if (is_saving_pch())
        return;
    const int64_t now_ns = clock_exact_ns();
    const int64_t weight_ns = now_ns - last_sample_ns;
    last_sample_ns = now_ns;
    const location_t origin = present_origin();
    /* When the queue is full, the newest is replaced. */
    const bool has_room = sightings_made - sightings_billed < MOST_SIGHTINGS;
    sightings_made = sightings_made + has_room;
    volatile sighting &newest = sightings[(sightings_made - 1) % MOST_SIGHTINGS];
    newest.where = origin;
    newest.at_ns = now_ns;
    templates_sample(origin, weight_ns);
}

static int64_t bill_until_now(location_t where, int64_t now_ns)
{
    int64_t gap_ns = 0;
    for (; sightings_billed != sightings_made; sightings_billed = sightings_billed + 1) {
        const volatile sighting &oldest = sightings[sightings_billed % MOST_SIGHTINGS];
        gap_ns += headers_bill(oldest.where, MIN(oldest.at_ns, now_ns));
    }
    return gap_ns + headers_bill(where, now_ns);
}

/* g++ lexes the whole unit before it parses, so from here on no signal can interrupt the reading of a
 * header. gcc parses as it lexes, and C needs no samples. */
static void start_parsing()
{
    stage = STAGE_PARSING;
    if (!is_cxx())
        return;
    headers_bill(UNKNOWN_LOCATION, clock_now_ns());
    last_sample_ns = clock_exact_ns();
    if (templates_start())
        sampler_start(take_sample);
}

/* `kind` is the total for what has just been parsed, or null. */
static void on_parsed(void * /*node*/, void *kind)
{
    if (stage == STAGE_FINISHED)
        return;
    if (stage == STAGE_LEXING)
        start_parsing();
    const int64_t gap_ns = bill_until_now(present_origin(), clock_now_ns());
    if (is_cxx() && current_instantiation()) {
        instantiated_functions += kind == &parsed_functions;
    } else if (total *sum = static_cast<total *>(kind)) {
        sum->ns += gap_ns;
        sum->count++;
    }
}

void front_end_start(const char *plugin_name)
{
    headers_start();
    register_callback(plugin_name, PLUGIN_FINISH_TYPE, on_parsed, &parsed_classes);
    register_callback(plugin_name, PLUGIN_FINISH_DECL, on_parsed, &parsed_declarations);
    register_callback(plugin_name, PLUGIN_START_PARSE_FUNCTION, on_parsed, nullptr);
    register_callback(plugin_name, PLUGIN_FINISH_PARSE_FUNCTION, on_parsed, &parsed_functions);
}

/* All that the unit names, complete or not: looking at each would page in most of a precompiled header. */
static int64_t count_class_instances()
{
    int64_t count = 0;
    if (is_cxx())
        walk_specializations(
            false, [](bool, spec_entry *, void *sum) { ++*static_cast<int64_t *>(sum); }, &count);
    return count;
}

int64_t front_end_finish()
{
    static int64_t end_ns;
    if (stage == STAGE_FINISHED)
        return end_ns;
    stage = STAGE_FINISHED;
    sampler_stop();
    /* No hook comes before the saving of a precompiled header, which can take longer than parsing it. */
    end_ns = pch_file ? headers_billed_until_ns() : clock_now_ns();
    end_ns = MAX(end_ns, last_sample_ns);
    bill_until_now(UNKNOWN_LOCATION, end_ns);

    headers_write();
    templates_write(end_ns, count_class_instances(), instantiated_functions);
    char *main_file = lrealpath(main_input_filename);
    trace_front_end(main_file, end_ns);
    free(main_file);
    trace_total("Frontend", {end_ns, 1});
    trace_total("ParseClass", parsed_classes);
    trace_total("ParseDeclaration", parsed_declarations);
    trace_total("ParseFunctionDefinition", parsed_functions);
    return end_ns;
}

} // namespace buildtally
