/* The arm that a seed stands for: the rig as described, with each parameter a little off. */
#pragma once

#include "math/random.h"
#include "sim/sim.h"

/* Each use of randomness has its own stream of the seed. Each run has the last two anew. */
enum sim_stream { STREAM_ARM, STREAM_KIND, STREAM_IMU, STREAM_LIQUID, STREAM_NOISE, STREAM_REST };

struct rig draw_rig(const struct sim_start *start);

/* The factor on every frequency of the liquid. */
double draw_frequency_scale(const struct sim_start *start);

struct vec3 draw_normal_vector(struct random *random, double deviation);

/* From 0, for an arm as well damped as the recorded one, to 1. */
double draw_liveliness(const struct sim_start *start);
