/* Sweeps and comparisons, for the terminal and as JSON. docs/trials.md has the members. */
#pragma once

#include "report/junit.h"
#include "study/compare/compare.h"
#include "study/sweep/sweep.h"

void comparison_print(FILE *out, const struct comparison *comparison);
json_t *comparison_json(const struct comparison *comparison);

void sweep_print(FILE *out, const struct sweep *sweep);
json_t *sweep_json(const struct sweep *sweep);

/* A row and a test case for each trial that has a result. Either file may be NULL. */
void sweep_write_rows(const struct sweep *sweep, FILE *csv, struct junit *junit);

/* Both are made of the rest. */

/* Each group's pass rate. Where every group has one trial, its figures too. */
void study_print_groups(FILE *out, const struct study *study);

/* Each figure's mean, spread and worst, and its difference from the baseline's. */
void study_print_figures(FILE *out, const struct study *study, bool main_only);

/* {"name", "count", "passed", "aborted", "refused", "pass_interval", "plants"} */
json_t *group_json(const struct study *study, const struct group *group);

/* {"NAME": {"value": [one for each group], "difference": [..], ..}} */
json_t *study_figures_json(const struct study *study, bool with_spread);

json_t *interval_json(struct confidence interval);
