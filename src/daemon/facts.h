/* What a real arm says of itself outranks its rig file: its calibrated ranges, and its supply. */
#pragma once

#include "devices/hardware.h"
#include "settings/settings.h"

/* Changes the settings to agree with the arm, and notes how. */
bool facts_adopt(struct settings *settings, const struct arm_facts *facts, struct notes *notes,
                 struct error *error);

/* If the refusal names a joint whose range is the arm's own, adds that it is. */
void facts_explain(const struct arm_facts *facts, const struct robot *robot, struct error *error);
