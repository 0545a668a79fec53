/* The table of keys, told to people. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* The whole of docs/reference.md. */
void reference_page(FILE *out);

/* For a terminal: each key whose name or help has this word. False if there is none. */
bool reference_search(FILE *out, const char *word);
