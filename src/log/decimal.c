#include "log/decimal.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

enum { EXACT_POWERS = 23 };

static const double powers[EXACT_POWERS] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                            1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                            1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static double shifted(double value, int places)
{
    for (; places >= EXACT_POWERS; places -= EXACT_POWERS - 1)
        value *= powers[EXACT_POWERS - 1];
    for (; places <= -EXACT_POWERS; places += EXACT_POWERS - 1)
        value /= powers[EXACT_POWERS - 1];
    return places >= 0 ? value * powers[places] : value / powers[-places];
}

/* Eight digits at once, one in each byte, with the first in the lowest. */
static uint64_t eight_digits(uint64_t number)
{
    uint64_t fours = number / 10000 | (number % 10000) << 32;
    uint64_t high = (fours * 10486 >> 20) & 0x0000007f0000007f;
    uint64_t twos = high | (fours - 100 * high) << 16;
    uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000f;
    return tens | (twos - 10 * tens) << 8;
}

struct rounded {
    char text[40]; /* 16 digits, and room to copy past them */
    int count;     /* up to the last that is not zero */
    int exponent;  /* of the first */
};

static void round_to_digits(double size, int digits, struct rounded *rounded)
{
    uint64_t bits = 0;
    memcpy(&bits, &size, sizeof bits);
    int binary = bits >> 52 ? (int)(bits >> 52) - 1023 : ilogb(size);
    int exponent = (binary * 78913 + (400 << 18)) / (1 << 18) - 400; /* right, or one too low */
    double scaled = shifted(size, digits - 1 - exponent);
    while (scaled + 0.5 >= powers[digits])
        scaled = shifted(size, digits - 1 - ++exponent);
    uint64_t number = (uint64_t)(int64_t)(scaled + 0.5), halves[2] = {0, 0};
    if (digits <= 8) {
        halves[0] = eight_digits(number) >> 8 * (8 - digits);
    } else {
        number *= (uint64_t)powers[16 - digits];
        halves[0] = eight_digits(number / 100000000);
        halves[1] = eight_digits(number % 100000000);
    }
    rounded->count =
        halves[1] ? 16 - __builtin_clzll(halves[1]) / 8 : 8 - __builtin_clzll(halves[0]) / 8;
    rounded->exponent = exponent;
    halves[0] |= 0x3030303030303030;
    halves[1] |= 0x3030303030303030;
    memcpy(rounded->text, halves, sizeof halves);
}

/* Copies of a fixed size are single moves; what they write past the end is written over. */
static char *put_pointed(char *out, const struct rounded *rounded, int whole, char point)
{
    memcpy(out, rounded->text, 16);
    if (rounded->count <= whole)
        return out + whole;
    out[whole] = point;
    memcpy(out + whole + 1, rounded->text + whole, 16);
    return out + rounded->count + 1;
}

static char *put_exponent(char *out, int exponent)
{
    int size = exponent < 0 ? -exponent : exponent;
    *out++ = 'e';
    *out++ = exponent < 0 ? '-' : '+';
    if (size >= 100)
        *out++ = (char)('0' + size / 100);
    *out++ = (char)('0' + size / 10 % 10);
    *out++ = (char)('0' + size % 10);
    return out;
}

char *decimal_write(char *out, double value, int digits, char point)
{
    if (value == 0) {
        *out = '0';
        return out + 1;
    }
    *out = '-';
    out += value < 0;
    struct rounded rounded = {0};
    round_to_digits(fabs(value), digits, &rounded);
    if (rounded.exponent < -4 || rounded.exponent >= digits)
        return put_exponent(put_pointed(out, &rounded, 1, point), rounded.exponent);
    if (rounded.exponent >= 0)
        return put_pointed(out, &rounded, rounded.exponent + 1, point);
    memset(out, '0', 8);
    out[1] = point;
    out += 1 - rounded.exponent;
    memcpy(out, rounded.text, 16);
    return out + rounded.count;
}
