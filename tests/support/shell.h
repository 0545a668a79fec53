/* Scratch files, and the programs run as a user runs them. */
#pragma once

#include <jansson.h>

#define PRINTF_LIKE __attribute__((format(printf, 1, 2)))

/*
 * A path in this test program's scratch folder, which is removed when it exits. Commands know the
 * folder as $SCRATCH, and their trials and socket default to it. Valid until the program exits.
 */
const char *scratch_path(const char *name);

/* The folder itself; unlike the rest, safe from any thread. */
const char *scratch_folder(void);

/* Writes a scratch file and gives its path. */
const char *scratch_file(const char *name, const char *text);

struct ran {
    int status;
    const char *out, *err; /* valid until the next command */
};

/* Runs a shell command from the project's root, with the built programs first on PATH. */
PRINTF_LIKE struct ran shell(const char *format, ...);

/* The same for a command that must print one JSON object. Valid until the program exits. */
PRINTF_LIKE json_t *shell_json(const char *format, ...);

/* A member that must be there. */
double number_in(const json_t *object, const char *key);
const char *text_in(const json_t *object, const char *key);

/* The path of a file of outside data, or skips the test if ../shared/data does not have it. */
const char *outside_data(const char *name);
