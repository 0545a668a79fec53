/* What a sweep found: in all, for each variant, and at worst. */
#pragma once

#include "study/compare/junit.h"
#include "study/sweep/sweep.h"

/* `verb` is how the worst case is run again, such as "sim". */
json_t *sweep_summary(const struct sweep *sweep, const char *verb);
void sweep_print(FILE *out, const json_t *summary);

/* A row or a test case for each trial that has a result. */
void sweep_write_csv(const struct sweep *sweep, FILE *out);
void sweep_write_junit(const struct sweep *sweep, struct junit *junit);
