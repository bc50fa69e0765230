/* What the exports and the report share on their way to the file for -o. Write errors stay in the stream,
 * for query_close_output(). */
#pragma once

#include "commands/selection.h"

/* Loads the selection and opens the file. NULL on failure, which includes that nothing is selected. */
FILE *output_open(struct query *query, struct selection_options wanted, struct selection *selection);
/* The project's name, and which of its states or builds is meant. It tells no path. */
const char *output_title(struct query *query, const struct selection *selection);

void output_put(FILE *output, const char *text);
__attribute__((format(printf, 2, 3))) void output_format(FILE *output, const char *format, ...);
/* As a JSON string. */
void output_put_string(FILE *output, const char *text);
