/*
 * Arithmetic on several numbers at once. The width is fixed, so in a file that fuses nothing every
 * processor gives the same bits; one with AVX2 only gives them sooner.
 */
#pragma once

/* Compiles a function, with all that it calls in its file, both for AVX2 and for any processor. */
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default"), flatten))
#else
#define VECTORISED __attribute__((flatten))
#endif

enum { QUAD = 4 };

/* Four doubles of an array, at any alignment. */
typedef double quad __attribute__((vector_size(QUAD * sizeof(double)), aligned(8), may_alias));

static inline int round_up(int count, int multiple)
{
    return (count + multiple - 1) / multiple * multiple;
}

/* Each of these runs from `first`, in whole quads, until it has reached `end`. */
static inline double quads_dot(const double *a, const double *b, int first, int end)
{
    quad sum = {0};
    for (int i = first; i < end; i += QUAD)
        sum += *(const quad *)(a + i) * *(const quad *)(b + i);
    return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

static inline void quads_add_scaled(double *sum, const double *a, double factor, int first, int end)
{
    for (int i = first; i < end; i += QUAD)
        *(quad *)(sum + i) += factor * *(const quad *)(a + i);
}

enum { OCTET = 8 };

/* The same for eight floats. */
typedef float octet __attribute__((vector_size(OCTET * sizeof(float)), aligned(4), may_alias));

#define OCTET_AT(floats) (*(const octet *)(floats))

/* Lane by lane. They are macros because a function's ABI would differ between processors. */
typedef int octet_bits __attribute__((vector_size(sizeof(octet))));
#define OCTET_SIZE(a) ((octet)((octet_bits)(a)&0x7fffffff))
#define OCTET_GREATER(a, b) (0.5F * ((a) + (b) + OCTET_SIZE((a) - (b))))

static inline float octet_total(const octet *a)
{
    const octet v = *a;
    return ((v[0] + v[4]) + (v[2] + v[6])) + ((v[1] + v[5]) + (v[3] + v[7]));
}

static inline float octets_dot(const float *a, const float *b, int count)
{
    octet sum = {0};
    for (int i = 0; i < count; i += OCTET)
        sum += OCTET_AT(a + i) * OCTET_AT(b + i);
    return octet_total(&sum);
}
