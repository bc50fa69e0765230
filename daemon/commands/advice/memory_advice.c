#include "commands/advice/memory_advice.h"

#include "analysis/memory_fit.h"
#include "buildtally/format.h"

#include <inttypes.h>
#include <uv.h>

/* The rest is for the system, the editor and the files that the compilers share. */
enum { USABLE_PERCENT = 80 };

static int64_t machine_memory(void)
{
    const uint64_t total = uv_get_total_memory();
    const uint64_t limit = uv_get_constrained_memory(); /* A container's; 0 or huge for none. */
    return (int64_t)(limit && limit < total ? limit : total);
}

static void describe(struct reply *reply, const struct state_entry *heaviest, int64_t jobs,
                     int64_t memory_bytes)
{
    const int64_t cores = uv_available_parallelism();
    const char *verdict = jobs >= cores ? "so memory is no limit"
                          : jobs        ? arena_format(&reply->arena, "so build with -j%" PRId64, jobs)
                                        : "so expect it to swap or be killed";
    reply_say(reply, BLOCK_TEXT,
              "Memory: %s at once would fit in %d%% of this machine's %s, even if the heaviest ran together. "
              "It has %s, "
              "%s. The heaviest is `%s`, at %s.",
              format_plural(jobs, "job").text, USABLE_PERCENT, format_bytes(memory_bytes).text,
              format_plural(cores, "core").text, verdict, heaviest->name,
              format_bytes(heaviest->compile.peak_bytes).text);
}

void memory_advice_add(struct reply *reply, const struct selection *selection)
{
    const int64_t memory_bytes = machine_memory();
    const struct memory_fit fit =
        memory_fit_find(&selection->units, &selection->links, memory_bytes / 100 * USABLE_PERCENT);
    reply_fact(reply, "memory_bytes", cell_integer(memory_bytes));
    reply_fact(reply, "jobs_that_fit", cell_known(fit.parallel_steps));
    if (fit.heaviest)
        describe(reply, fit.heaviest, fit.parallel_steps, memory_bytes);
    if (fit.heaviest && fit.unmeasured)
        reply_say(reply, BLOCK_NOTE,
                  "memory is not known for %s; 'buildtally run -- ninja' measures what it builds",
                  format_plural(fit.unmeasured, "unit").text);
}
