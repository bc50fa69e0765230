#include "buildtally/time_zone.h"

#include <time.h>

enum { DAY_S = 86400, YEAR_S = 366 * DAY_S, PAST_YEARS = 10 };
/* No zone changes its offset and changes it back within this time. */
enum { STEP_S = 21 * DAY_S };

int64_t time_zone_local_offset_s(int64_t epoch_s)
{
    const time_t moment = epoch_s;
    struct tm local;
    return localtime_r(&moment, &local) ? local.tm_gmtoff : 0;
}

/* Finds the first second after `before_s` with a different offset. `after_s` must have a different one. */
static int64_t find_change_s(int64_t before_s, int64_t after_s)
{
    const int64_t old_offset_s = time_zone_local_offset_s(before_s);
    while (after_s - before_s > 1) {
        const int64_t middle_s = before_s + (after_s - before_s) / 2;
        *(time_zone_local_offset_s(middle_s) == old_offset_s ? &before_s : &after_s) = middle_s;
    }
    return after_s;
}

struct time_zone time_zone_of_process(struct arena *arena)
{
    VECTOR(struct zone_period) periods = {0};
    /* In whole days, so that a request that is repeated is the same request. */
    const int64_t now_s = time(NULL) / DAY_S * DAY_S;
    const int64_t first_s = now_s - (int64_t)PAST_YEARS * YEAR_S;
    VECTOR_PUSH(&periods, (struct zone_period){first_s, time_zone_local_offset_s(first_s)});
    for (int64_t at_s = first_s + STEP_S; at_s < now_s + YEAR_S; at_s += STEP_S) {
        const int64_t offset_s = time_zone_local_offset_s(at_s);
        if (offset_s != periods.items[periods.count - 1].offset_s)
            VECTOR_PUSH(&periods, (struct zone_period){find_change_s(at_s - STEP_S, at_s), offset_s});
    }
    return (struct time_zone){arena_adopt(arena, periods.items), periods.count};
}

int64_t time_zone_offset_s(struct time_zone zone, int64_t epoch_s)
{
    size_t count = zone.count;
    while (count > 1 && zone.periods[count - 1].since_s > epoch_s)
        count--;
    return count ? zone.periods[count - 1].offset_s : 0;
}
