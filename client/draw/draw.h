/* Any reply, in any format. */
#pragma once

#include "buildtally/reply.h"
#include "buildtally/request.h"
#include "draw/canvas.h"

enum format { FORMAT_TABLE, FORMAT_JSON, FORMAT_CSV, FORMAT_MARKDOWN, FORMAT_SARIF, FORMAT_GNU };

enum format format_of(const struct request *request);

/* Draws the results on `stream`, and then the notes and hints on stderr. */
void draw_reply(FILE *stream, const struct reply *reply, enum format format);
/* On stderr. `kind` is "" or something like "warning: ". */
void draw_error(const char *kind, const struct error *err);

/* The results alone, one function for each format. */
void draw_text(const struct canvas *canvas, const struct reply *reply);
void draw_json(const struct canvas *canvas, const struct reply *reply);
void draw_csv(const struct canvas *canvas, const struct reply *reply);
void draw_markdown(const struct canvas *canvas, const struct reply *reply);
void draw_sarif(const struct canvas *canvas, const struct reply *reply);
void draw_gnu(const struct canvas *canvas, const struct reply *reply);
/* The notes and hints alone. */
void draw_remarks(const struct canvas *canvas, const struct reply *reply);

/* Calls `draw` for each block that shows a result, with a blank line between them. */
void draw_blocks(const struct canvas *canvas, const struct reply *reply,
                 void (*draw)(const struct canvas *, const struct block *, struct arena *));
/* A copy of the facts whose integers are printed digit by digit. Release it with cJSON_Delete(). */
cJSON *exact_facts(const struct reply *reply);
