/* What a URDF file does not say about carrying a cup: a grasp, and a pose to start from. */
#pragma once

#include "settings/chain.h"

/*
 * A grasp and a ready pose for a cup held from the side, upright and well within reach.
 * False if the search finds no such pose.
 */
bool propose_grasp_and_ready(const struct chain *chain, struct grasp *grasp,
                             double ready[MAX_JOINTS]);
