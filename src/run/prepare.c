#include "run/prepare.h"

struct plan *prepare_plan(const struct settings *settings, const atomic_bool *cancel,
                          struct error *error)
{
    return plan_profile(&(struct plan_request){.rig = &settings->rig,
                                               .profile = &settings->profile,
                                               .cancel = cancel},
                        error);
}
