/*
 * Coasting. A servo runs its own target towards its goal at a speed that it is given. So the goal
 * is put some way ahead, and the speed is chosen to keep that target on the wanted angle. If the
 * next tick is late the arm then glides on, where a halt would jolt the cup.
 */
#pragma once

#include "base/scalar.h"

/* A servo's own target, by dead reckoning. The unit of angle is the driver's. */
struct ramp {
    double from, goal;
    double speed; /* not signed; may be infinite */
    double began; /* s */
};

static inline double ramp_at(const struct ramp *ramp, double now)
{
    double reach = now > ramp->began ? ramp->speed * (now - ramp->began) : 0;
    return clamp(ramp->goal, ramp->from - reach, ramp->from + reach);
}
