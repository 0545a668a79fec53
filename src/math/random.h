/* Seeded random numbers that are the same on every machine. */
#pragma once

#include <stdint.h>

struct random {
    uint64_t state;
};

/* Streams of one seed are independent, so a new use of randomness leaves the others as they are. */
struct random random_seeded(uint64_t seed, uint64_t stream);

uint64_t random_bits(struct random *random);
double random_between(struct random *random, double low, double high);

/* Mean 0, standard deviation 1. */
double random_normal(struct random *random);
