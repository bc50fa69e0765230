/* Figures as people read and type them. */
#pragma once

#include "buildtally/time_zone.h"

enum { SECOND_US = 1000000 };

/* Returned by value, so that it can be used inside a printf() call: format_time(us).text. */
struct figure_text {
    char text[48];
};

struct figure_text format_time(int64_t us);
/* With a sign. */
struct figure_text format_time_change(int64_t us);
struct figure_text format_count(int64_t count);
/* "1 unit", "2,000 units". */
struct figure_text format_plural(int64_t count, const char *noun);
struct figure_text format_bytes(int64_t bytes);
/* To the minute, in this process's time zone or in another. */
struct figure_text format_date(int64_t epoch_us);
struct figure_text format_date_in(struct time_zone zone, int64_t epoch_us);

/* Reads a length of time such as 500ms, 1.5s, 8h or 30d. */
bool parse_duration(const char *text, int64_t *us);
/* Reads a date with an optional time of day in `zone`, or a length of time before now. */
bool parse_moment(const char *text, struct time_zone zone, int64_t *epoch_us);
/* Reads a whole number that is not negative. */
bool parse_count(const char *text, int64_t *count);
/* Reads 3, 2.5 or 3%. */
bool parse_percent(const char *text, double *percent);

int64_t clock_epoch_us(void);
int64_t clock_steady_us(void);

/* To two decimals, as JSON has it. Every text rounds this value further, so that all show the same tenth. The
 * report's page does the same in formatShare(). */
double percent_of(int64_t part, int64_t whole);
