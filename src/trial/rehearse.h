/* Before hardware moves, its trial runs in simulation. */
#pragma once

#include "settings/settings.h"
#include "trial/runner.h"

/* What only the command line can grant. No file can. */
struct permissions {
    bool spill;  /* --allow-spill */
    bool faults; /* --allow-faults */
};

struct rehearsal {
    const struct settings *settings;
    const struct plan *approach; /* NULL if the arm is at the start */
    const struct plan *plan;
    bool loaded; /* false for a dry run, or a move to ready or park: nothing can spill */
    struct permissions permissions;
    const atomic_bool *cancel;                   /* may be NULL */
    const struct outside_controller *controller; /* may be NULL */
};

/*
 * False, with the reason and the remedy, if the trial is forecast to touch the table,
 * overload a servo, trip a guard or spill, or has faults that it may not inject.
 */
bool rehearse(const struct rehearsal *rehearsal, struct error *error);
