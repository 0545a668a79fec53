#include "math/random.h"

#include <math.h>

/* SplitMix64, by Steele, Lea and Flood. */
uint64_t random_bits(struct random *random)
{
    uint64_t z = random->state += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

struct random random_seeded(uint64_t seed, uint64_t stream)
{
    struct random random = {seed};
    random.state = random_bits(&random) + stream;
    random.state = random_bits(&random);
    return random;
}

double random_between(struct random *random, double low, double high)
{
    return low + (high - low) * 0x1p-53 * (double)(int64_t)(random_bits(random) >> 11);
}

/* Leva's ratio of uniforms: two quadratic bounds settle all but 1 % of draws without a log. */
double random_normal(struct random *random)
{
    for (;;) {
        uint64_t bits = random_bits(random);
        double u = 0x1p-32 * ((double)(uint32_t)bits + 0.5);
        double v = 1.7156 * 0x1p-32 * (double)(int32_t)(bits >> 32);
        double x = u - 0.449871;
        double y = fabs(v) + 0.386595;
        double q = x * x + y * (0.19600 * y - 0.25472 * x);
        if (q < 0.27597 || (q <= 0.27846 && v * v <= -4 * u * u * log(u)))
            return v / u;
    }
}
