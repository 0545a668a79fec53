/* The straight piece of the path that each sample must stay near. */
#pragma once

#include "plan/optimal/problem.h"

/* For a spline that keeps close to the path. */
void chords_begin(struct problem *problem);

/* Moves each sample's chord along the path, towards where the sample now is. */
void chords_slide(struct problem *problem);
