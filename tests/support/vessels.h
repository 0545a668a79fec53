/* Payloads of one vessel. */
#pragma once

#include "model/payload.h"

#define DEFAULT_VESSEL vessel_cylinder(0.030, 0.060, 0.080)

/* Replaces a zeroed or prepared payload by one vessel, which the model must cover. */
static inline void payload_of_vessel(struct payload *payload, struct vessel vessel)
{
    payload_release(payload);
    *payload = (struct payload){.vessels = {vessel}, .count = 1};
    payload_prepare(payload, &(struct error){0});
}
