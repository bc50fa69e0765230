#include "model/step.h"

#include <math.h>

static int compare_ends(const void *left, const void *right)
{
    return compare_i64((*(struct step *const *)left)->end_us, (*(struct step *const *)right)->end_us);
}

/* `share_us` is the running total of elapsed time divided by the number of running steps. A step's share is
 * the growth of that total between its start and its end. */
void steps_share_wall_time(struct step *steps, size_t count)
{
    struct step **by_end = (struct step **)memory_zeroed(count, sizeof *by_end);
    for (size_t i = 0; i < count; i++)
        by_end[i] = &steps[i];
    memory_sort((void *)by_end, count, sizeof *by_end, compare_ends);
    double share_us = 0;
    int64_t now_us = 0;
    for (size_t started = 0, ended = 0; ended < count;) {
        const bool is_start = started < count && steps[started].start_us <= by_end[ended]->end_us;
        const int64_t next_us = is_start ? steps[started].start_us : by_end[ended]->end_us;
        if (started > ended)
            share_us += (double)(next_us - now_us) / (double)(started - ended);
        now_us = next_us;
        if (is_start)
            steps[started++].wall_us = -llround(share_us);
        else
            by_end[ended++]->wall_us += llround(share_us);
    }
    free((void *)by_end);
}
