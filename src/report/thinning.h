/* Fits any number of samples into so many rows, in one pass, and keeps every peak. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Each span of samples becomes two rows: each column's least and most, in the order they came. */
struct thinning {
    size_t columns, capacity, count;
    double *rows;
    size_t span, pending; /* samples that two rows stand for, and those not yet in a row */
    struct extremes {
        double least, most;
        bool falling; /* the least came after the most */
    } * extremes;
};

void thinning_init(struct thinning *thinning, size_t columns, size_t capacity);
void thinning_add(struct thinning *thinning, const double *sample);

/* Puts the last samples into `rows`. */
void thinning_finish(struct thinning *thinning);
void thinning_free(struct thinning *thinning);
