/* Helpers for cJSON. */
#pragma once

#include "buildtally/text.h"

#include <cJSON.h>

/* File names may hold any bytes, but JSON must be UTF-8, so other bytes are replaced. */
cJSON *json_of_text(const char *text);
/* cJSON would print a large integer with an exponent, and lose digits. */
cJSON *json_of_integer(int64_t integer);

/* Appends `value` without white space, and deletes it. */
void json_append(struct buffer *out, cJSON *value);
/* Appends a string, or null for NULL. */
void json_append_text(struct buffer *out, const char *text);
void json_append_integer(struct buffer *out, int64_t integer);

/* The member `key` of an object; NULL or 0 where it has none of that type. */
const char *json_text_of(const cJSON *object, const char *key);
int64_t json_integer_of(const cJSON *object, const char *key);
