/* What `spillrig plan` tells of a plan, for people and as JSON. */
#pragma once

#include "base/members.h"
#include "trial/forecast.h"

struct plan_report {
    const struct settings *settings;
    const char *strategy;
    const struct plan *plan;   /* NULL if it failed */
    const struct error *error; /* why */
    double planning_time;      /* s */
    struct forecast forecast;  /* of a real arm */
};

/* Plans and forecasts. The caller frees the plan, which is in the report only if it is safe. */
struct plan *plan_report_make(struct plan_report *report, const struct settings *settings,
                              struct workload work, bool allow_spill, struct error *error);

json_t *plan_report_json(const struct plan_report *report);

/* Each step, and what to expect of the whole. */
void plan_report_print(FILE *out, const struct plan_report *report);

/* One row of a comparison of strategies, as by members_row(). */
void plan_report_add_row(struct table **rows, const struct plan_report *report);
