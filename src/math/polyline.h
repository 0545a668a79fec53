/* A smooth curve along the straight lines between points, in any number of dimensions. */
#pragma once

#include <stddef.h>

#include "math/spline.h"

enum { POLYLINE_WIDTH = 8 /* the most coordinates */ };

struct polyline {
    const double *points; /* at least two; no two neighbours the same */
    size_t count;
    int width;        /* coordinates of each */
    double tolerance; /* how far the curve may be from the lines */
    double spacing;   /* of the samples that it is fitted to */
    double tight;     /* a bend of this radius and tighter slows the progress */
    bool through;     /* it must pass through every point, and not only the ends */
};

/* A quintic from 0 to 1, with as few spans as keep it near. The caller frees its points. */
struct spline polyline_smooth(const struct polyline *line);
