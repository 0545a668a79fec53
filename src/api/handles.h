/* What the handles of spillrig.h hold, and what their functions share. */
#pragma once

#include <locale.h>

#include "api/spillrig.h"
#include "trial/simulate.h"

struct spillrig_settings {
    struct settings settings;
};

struct spillrig_plan {
    struct settings settings;
    struct plan *plan;
    char *json;
};

/* One call from a host program, which may have a locale that writes 0.5 as 0,5. */
struct call {
    locale_t own, hosts;
    struct error error;
};

struct call call_begin(void);

/* Passes on `result`, and if that is NULL the call's error, unless `error` is NULL too. */
void *call_end(struct call *call, void *result, spillrig_error *error);

/* As the command line prints it. Releases the object; the caller frees the text. */
char *json_release_as_text(json_t *object);

/* Runs a trial with its log in memory. `drive` takes it from its first tick to its end. */
spillrig_trial *trial_record(struct simulation simulation,
                             void (*drive)(struct sim_trial *trial, const void *context),
                             const void *context, struct error *error);

struct simulation plan_simulation(const spillrig_plan *plan, uint64_t seed);

/* The public views of a rig and of a tick's record. */
spillrig_rig public_rig(const struct rig *rig);
void public_joints(spillrig_joints *view, const struct joint_state *joints);

/* Updates `view`, which keeps the IMU's last sample when the record brings none. */
void public_tick(spillrig_tick *view, const struct record *record, const double *builtin);
