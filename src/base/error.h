/* How any layer says why it failed: a message for the user, and the exit status it deserves. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum status {
    STATUS_PASS = 0,
    STATUS_FAIL = 1, /* spilled, or an expectation missed */
    STATUS_BAD_INPUT = 2,
    STATUS_RIG_FAULT = 3, /* or aborted */
};

struct error {
    enum status status;
    char text[768]; /* the place, the cause and the remedy; no final newline */
};

/* Fills in the error, with control characters replaced so that it is safe on a terminal. */
__attribute__((format(printf, 3, 4))) void error_set(struct error *error, enum status status,
                                                     const char *format, ...);

/* Puts the place, such as "sweep.yaml:7:5: ", before a message from a lower layer. */
__attribute__((format(printf, 2, 3))) void error_prefix(struct error *error, const char *format,
                                                        ...);

/* For `return FAIL(error, STATUS_BAD_INPUT, "...")` in a function that returns success. */
#define FAIL(...) (error_set(__VA_ARGS__), false)

/* Replaces each control character and byte of invalid UTF-8 with '?', in place. Keeps newlines. */
void text_make_printable(char *text);

/* Passes on the result of an allocation, or ends the program if it failed. */
__attribute__((returns_nonnull)) void *allocated(void *memory);

/* A heap array, which only this has grown from NULL, with a zeroed item after its `count`. */
void *grown(void *array, size_t count, size_t size);
