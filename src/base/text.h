/* Text from users and logs on its way to JSON or a terminal. */
#pragma once

#include <jansson.h>
#include <stdio.h>

/* A JSON string with whatever is not printable replaced. */
json_t *json_printable(const char *text);

/* A path as it is where JSON can hold it, so that scripts can open it. */
json_t *json_path(const char *path);

/* A member's or item's text, or "" if it has none. */
const char *json_text(const json_t *object, const char *key);
const char *json_item_text(const json_t *array, size_t index);

/* A number, or null for one that JSON cannot hold; and back, with NaN for what is no number. */
json_t *json_finite(double value);
double json_value(const json_t *number);

/* A member's number, or NaN if it has none. */
double json_number_in(const json_t *object, const char *key);

/* An item of the array that is this member, or NULL. */
const json_t *json_item_in(const json_t *object, const char *key, size_t index);

/* Adds an item, which it takes over, to the array that is this member; making that if need be. */
void json_append_to(json_t *object, const char *key, json_t *item);

/* Prints it with control characters and line breaks replaced. */
void text_print(FILE *out, const char *text);

/* Four figures or so, with no exponent at the sizes that trials have. */
struct number_text {
    char text[24];
};

struct number_text number_text(double value);

/* The same, but a count is written whole. */
struct number_text json_number_text(const json_t *number);
