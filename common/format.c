#include "buildtally/format.h"

#include "buildtally/memory.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

__attribute__((format(printf, 1, 2))) static struct figure_text figure(const char *format, ...)
{
    struct figure_text result;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

struct figure_text format_time(int64_t us)
{
    const double seconds = (double)us / (double)SECOND_US;
    const double size = us < 0 ? -seconds : seconds;
    if (us == 0)
        return figure("0 ms");
    if (size < 0.9995)
        return figure("%.*f ms", size < 0.00995 ? 1 : 0, seconds * 1000);
    if (size < 119.95)
        return figure("%.*f s", size < 9.995 ? 2 : 1, seconds);
    return size < 7200 ? figure("%.1f min", seconds / 60) : figure("%.1f h", seconds / 3600);
}

struct figure_text format_time_change(int64_t us)
{
    return figure("%s%s", us > 0 ? "+" : "", format_time(us).text);
}

struct figure_text format_count(int64_t count)
{
    const struct figure_text plain = figure("%" PRId64, count);
    const size_t length = strlen(plain.text);
    struct figure_text result = {0};
    size_t used = 0;
    for (size_t i = 0; i < length; i++) {
        if (i > (size_t)(count < 0) && (length - i) % 3 == 0)
            result.text[used++] = ',';
        result.text[used++] = plain.text[i];
    }
    return result;
}

struct figure_text format_plural(int64_t count, const char *noun)
{
    const char *ending = count == 1 ? "" : noun[strlen(noun) - 1] == 's' ? "es" : "s";
    return figure("%s %s%s", format_count(count).text, noun, ending);
}

struct figure_text format_bytes(int64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    double value = (double)bytes;
    size_t unit = 0;
    for (; unit + 1 < COUNT_OF(units) && (value >= 1024 || value <= -1024); unit++)
        value /= 1024;
    return figure("%.*f %s", unit && value < 100 && value > -100 ? 1 : 0, value, units[unit]);
}

static struct figure_text format_wall_clock(time_t seconds)
{
    struct tm fields;
    struct figure_text result;
    if (!gmtime_r(&seconds, &fields) || !strftime(result.text, sizeof result.text, "%Y-%m-%d %H:%M", &fields))
        return figure("?");
    return result;
}

double percent_of(int64_t part, int64_t whole)
{
    const double hundredths = whole ? 100.0 * (double)part / (double)whole * 100 : 0;
    if (hundredths > 1e15 || hundredths < -1e15)
        return hundredths / 100;
    return (double)(int64_t)(hundredths + (hundredths < 0 ? -0.5 : 0.5)) / 100;
}

struct figure_text format_date(int64_t epoch_us)
{
    return format_wall_clock(epoch_us / SECOND_US + time_zone_local_offset_s(epoch_us / SECOND_US));
}

struct figure_text format_date_in(struct time_zone zone, int64_t epoch_us)
{
    return format_wall_clock(epoch_us / SECOND_US + time_zone_offset_s(zone, epoch_us / SECOND_US));
}

/* Reads a plain decimal number and returns what follows it, or NULL. */
static const char *parse_decimal(const char *text, double *value)
{
    char *end = NULL;
    *value = strtod(text, &end);
    return end > text && (size_t)(end - text) == strspn(text, "0123456789.") ? end : NULL;
}

bool parse_duration(const char *text, int64_t *us)
{
    static const struct {
        const char *name;
        double us;
    } units[] = {{"us", 1},    {"ms", 1e3}, {"s", 1e6},   {"m", 6e7},
                 {"min", 6e7}, {"h", 36e8}, {"d", 864e8}, {"w", 6048e8}};
    double value = 0;
    const char *unit = parse_decimal(text, &value);
    for (size_t i = 0; unit && i < COUNT_OF(units); i++) {
        if (strcmp(unit, units[i].name) == 0 && value * units[i].us < 1e18) {
            *us = (int64_t)(value * units[i].us);
            return true;
        }
    }
    return false;
}

bool parse_moment(const char *text, struct time_zone zone, int64_t *epoch_us)
{
    static const char *const layouts[] = {"%Y-%m-%d", "%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M:%S",
                                          "%Y-%m-%dT%H:%M:%S"};
    int64_t ago_us = 0;
    if (parse_duration(text, &ago_us)) {
        *epoch_us = clock_epoch_us() - ago_us;
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        struct tm local = {0};
        const char *end = strptime(text, layouts[i], &local);
        if (end && !*end && local.tm_year >= 70) {
            /* The UTC offset depends on the time, so the first estimate is used only to find the offset. */
            const int64_t wall_clock_s = timegm(&local);
            const int64_t estimate_s = wall_clock_s - time_zone_offset_s(zone, wall_clock_s);
            *epoch_us = (wall_clock_s - time_zone_offset_s(zone, estimate_s)) * SECOND_US;
            return true;
        }
    }
    return false;
}

bool parse_count(const char *text, int64_t *count)
{
    char *end = NULL;
    errno = 0;
    *count = strtoll(text, &end, 10);
    return isdigit((unsigned char)text[0]) && !*end && errno == 0;
}

bool parse_percent(const char *text, double *percent)
{
    const char *rest = parse_decimal(text, percent);
    return rest && (!*rest || strcmp(rest, "%") == 0);
}

static int64_t read_clock(clockid_t clock)
{
    struct timespec now = {0};
    (void)clock_gettime(clock, &now); /* Cannot fail for the two clocks that are used. */
    return (int64_t)now.tv_sec * SECOND_US + now.tv_nsec / 1000;
}

int64_t clock_epoch_us(void)
{
    return read_clock(CLOCK_REALTIME);
}

int64_t clock_steady_us(void)
{
    return read_clock(CLOCK_MONOTONIC);
}
