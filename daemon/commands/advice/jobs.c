/* How many compiles fit in this machine's memory at once. */
#include "buildtally/format.h"
#include "commands/advice/advice.h"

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

static int compare_heaviest_first(const void *a, const void *b)
{
    const struct state_entry *left = *(const struct state_entry *const *)a;
    const struct state_entry *right = *(const struct state_entry *const *)b;
    const int by_peak = compare_i64(right->compile.peak_bytes, left->compile.peak_bytes);
    return by_peak ? by_peak : strcmp(left->name, right->name);
}

/* At worst the heaviest run together. Past the last of them, more jobs are taken to be like the lightest. */
static int64_t count_jobs(const struct state_entry *const *heaviest, size_t count, int64_t room_bytes)
{
    for (size_t i = 0; i < count; i++)
        if ((room_bytes -= heaviest[i]->compile.peak_bytes) < 0)
            return (int64_t)i;
    return (int64_t)count + room_bytes / heaviest[count - 1]->compile.peak_bytes;
}

static void describe(struct query *query, const struct state_entry *heaviest, int64_t jobs,
                     int64_t memory_bytes)
{
    const int64_t cores = uv_available_parallelism();
    const char *verdict = jobs >= cores ? "so memory is no limit"
                          : jobs        ? arena_format(query->arena, "so build with -j%" PRId64, jobs)
                                        : "so expect it to swap or be killed";
    reply_say(query->reply, BLOCK_TEXT,
              "Memory: %s at once would fit in %d%% of this machine's %s, even if the heaviest ran together. "
              "It has %s, "
              "%s. The heaviest is `%s`, at %s.",
              format_plural(jobs, "job").text, USABLE_PERCENT, format_bytes(memory_bytes).text,
              format_plural(cores, "core").text, verdict, heaviest->name,
              format_bytes(heaviest->compile.peak_bytes).text);
}

void advise_jobs(struct query *query, const struct selection *selection)
{
    VECTOR(const struct state_entry *) measured = {0};
    for (size_t i = 0; i < selection_size(selection); i++)
        if (selection_at(selection, i)->compile.peak_bytes > 0)
            VECTOR_PUSH(&measured, selection_at(selection, i));
    VECTOR_SORT(&measured, compare_heaviest_first);
    const int64_t memory_bytes = machine_memory();
    const int64_t jobs = measured.count
                             ? count_jobs(measured.items, measured.count, memory_bytes / 100 * USABLE_PERCENT)
                             : FIGURE_UNKNOWN;
    reply_fact(query->reply, "memory_bytes", cell_integer(memory_bytes));
    reply_fact(query->reply, "jobs_that_fit", cell_known(jobs));
    const int64_t unmeasured = (int64_t)(selection_size(selection) - measured.count);
    if (measured.count)
        describe(query, measured.items[0], jobs, memory_bytes);
    if (measured.count && unmeasured)
        reply_say(query->reply, BLOCK_NOTE,
                  "memory is not known for %s; 'buildtally run -- ninja' measures what it builds",
                  format_plural(unmeasured, "unit").text);
    free(measured.items);
}
