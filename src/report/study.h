/* A study's groups and statistics, for the terminal and as JSON. */
#pragma once

#include "study/groups.h"

/* Each group's pass rate. Where every group has one trial, its figures too. */
void study_print_groups(FILE *out, const struct study *study);

/* Each figure's mean, spread and worst, and its difference from the baseline's. */
void study_print_figures(FILE *out, const struct study *study, bool main_only);

/* {"name", "count", "passed", "aborted", "refused", "pass_interval", "plants"} */
json_t *group_json(const struct study *study, const struct group *group);

/* {"NAME": {"value": [one for each group], "difference": [..], ..}}; docs/trials.md has the rest.
 */
json_t *study_figures_json(const struct study *study, bool with_spread);

json_t *interval_json(struct confidence interval);
