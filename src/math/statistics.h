/* Spread and 95 % confidence intervals of repeated trials. */
#pragma once

#include <stddef.h>

/* Begin from all zeros. */
struct tally {
    double count, mean, least, most;
    double squares; /* sum of squared deviations from the mean */
};

/* Both ends are NaN where there are too few values to tell. */
struct confidence {
    double low, high;
};

void tally_add(struct tally *tally, double value);

/* The sample's standard deviation; NaN for fewer than two values. */
double tally_deviation(const struct tally *tally);

/* Of the mean, by Student's t. */
struct confidence confidence_of_mean(const struct tally *tally);

/* Of b's mean less a's, by Welch's t, which lets their spreads differ. */
struct confidence confidence_of_difference(const struct tally *a, const struct tally *b);

/* Of a share, by Wilson's score, which stays honest at none and at all. */
struct confidence confidence_of_share(double successes, double trials);

/* The t within which 95 % of Student's distribution lies. */
double student_t95(double freedom);

void sort_ascending(double *values, size_t count);
