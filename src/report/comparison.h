/* A comparison for the terminal, and as JSON. docs/trials.md has the members. */
#pragma once

#include "study/compare/compare.h"

void comparison_print(FILE *out, const struct comparison *comparison);
json_t *comparison_json(const struct comparison *comparison);
