/* What a sweep found, for the terminal, as JSON, as CSV and as JUnit. */
#pragma once

#include "report/junit.h"
#include "study/sweep/sweep.h"

void sweep_print(FILE *out, const struct sweep *sweep);
json_t *sweep_json(const struct sweep *sweep);

/* A row and a test case for each trial that has a result. Either file may be NULL. */
void sweep_write_rows(const struct sweep *sweep, FILE *csv, struct junit *junit);
