/* Text from users and logs on its way to JSON or a terminal. */
#pragma once

#include <jansson.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

/* Frees a local pointer as its scope ends, as json_auto_t releases a value. */
#define AUTO_FREE __attribute__((cleanup(free_pointed), unused))
void free_pointed(void *pointer);

/* As vprintf, but to the heap. */
__attribute__((format(printf, 1, 0))) char *text_vformat(const char *format, va_list arguments);

/* Replaces control characters and line breaks, in place. */
char *text_make_one_line(char *text);

/* Adds to text on the heap, which starts as NULL. */
__attribute__((format(printf, 2, 3))) void text_append(char **text, const char *format, ...);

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

/* The same further down, as in "loop.rate_hz" or "position.2". */
double json_number_at(const json_t *object, const char *path);

/* Whether a member is true. */
bool json_flag(const json_t *object, const char *key);

/* An array of the lines, each of which ends in a newline. */
json_t *json_lines(const char *text);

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
