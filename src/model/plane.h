/* Simple and double pendulums in a plane. Angles are absolute, from straight down towards +x. */
#pragma once

#include "math/vector.h"

enum { PLANE_LINKS = 2 };

/* A point mass has its centre at its length, and no inertia. */
struct plane_link {
    double mass;     /* kg */
    double length;   /* from its joint to the next, m */
    double centre;   /* from its joint to its centre of mass, m */
    double inertia;  /* about that centre, kg m^2 */
    double friction; /* viscous, at its joint, N m s/rad */
};

struct plane_pendulum {
    int link_count;
    struct plane_link links[PLANE_LINKS];
    double gravity; /* m/s^2 */
};

/* A link that the pendulum lacks stays at zero. */
struct plane_state {
    double angle[PLANE_LINKS]; /* rad */
    double rate[PLANE_LINKS];  /* rad/s */
};

/* The angles' accelerations, rad/s^2, under a generalised torque on each, N m. */
void plane_accelerate(const struct plane_pendulum *pendulum, const struct plane_state *state,
                      const double torque[PLANE_LINKS], double accel[PLANE_LINKS]);

/* The same for a simple pendulum, with the sine of its angle taken as the angle. */
double plane_accelerate_linear(const struct plane_pendulum *pendulum,
                               const struct plane_state *state, double torque);

/* The rate at which the torques and friction add energy, W. */
double plane_power(const struct plane_pendulum *pendulum, const struct plane_state *state,
                   const double torque[PLANE_LINKS]);

/* J. The potential is zero at the pivot's height. */
double plane_kinetic(const struct plane_pendulum *pendulum, const struct plane_state *state);
double plane_potential(const struct plane_pendulum *pendulum, const struct plane_state *state);

/* The far end of each link, from the pivot, m. */
void plane_ends(const struct plane_pendulum *pendulum, const struct plane_state *state,
                struct vec3 end[PLANE_LINKS]);

/* The pull along each link at its joint, N. */
void plane_tensions(const struct plane_pendulum *pendulum, const struct plane_state *state,
                    const double accel[PLANE_LINKS], double tension[PLANE_LINKS]);

/* Of a simple pendulum's small swings with no friction, s. */
double plane_linear_period(const struct plane_pendulum *pendulum);

/* Of its frictionless swing through this state, s. NaN if it goes over the top. */
double plane_period(const struct plane_pendulum *pendulum, const struct plane_state *state);
