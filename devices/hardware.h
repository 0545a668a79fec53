/* The real devices as a plant: one thread for each bus, and nothing for the tick to wait on. */
#pragma once

#include "devices/driver.h"
#include "plant/plant.h"

/*
 * Whether `--plant auto` may simulate: only if the rig has no arm driver, or none of its serial
 * ports exists and it has no TCP one. Anything else is for hardware_open() to take or refuse.
 */
bool hardware_absent(const struct rig *rig, const struct device_settings *devices);

/* What an arm tells of itself. Angles have their trims. */
struct arm_facts {
    double low[MAX_JOINTS], high[MAX_JOINTS]; /* its servos' own limits, rad; equal for none */
    double angle[MAX_JOINTS];                 /* where it was found, rad */
    double voltage;                           /* the highest read, so the least loaded, V; or 0 */
};

/*
 * Opens and checks every device, and refuses a rate that a bus cannot carry. Moves nothing. Notes
 * a line on each bus for the user. NULL on failure. Keeps copies of the settings.
 *
 * The plant's times are those of clock_now(). Each write starts one exchange on the arm's buses,
 * so write every tick, if only TORQUE_LEAVE. The first read already has every joint, and shows
 * GRIP_HOLDING if the jaws hold something. Its threads block all signals, and run at real-time
 * priority where that is allowed.
 */
struct plant *hardware_open(const struct rig *rig, const struct device_settings *devices,
                            struct arm_facts *facts, struct notes *notes, struct error *error);
