#include "report/thinning.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"

static void forget(struct thinning *thinning)
{
    for (size_t i = 0; i < thinning->columns; i++)
        thinning->extremes[i] = (struct extremes){INFINITY, -INFINITY, false};
    thinning->pending = 0;
}

void thinning_init(struct thinning *thinning, size_t columns, size_t capacity)
{
    capacity = capacity < 4 ? 4 : capacity - capacity % 4;
    *thinning = (struct thinning){.columns = columns, .capacity = capacity, .span = 2};
    thinning->rows = allocated(malloc(capacity * columns * sizeof *thinning->rows));
    thinning->extremes = allocated(malloc(columns * sizeof *thinning->extremes));
    forget(thinning);
}

static void take(struct thinning *thinning, const double *sample)
{
    for (size_t i = 0; i < thinning->columns; i++) {
        struct extremes *seen = &thinning->extremes[i];
        bool lower = sample[i]<seen->least, higher = sample[i]> seen->most;
        seen->falling = lower | (seen->falling & !higher);
        seen->least = lower ? sample[i] : seen->least;
        seen->most = higher ? sample[i] : seen->most;
    }
    thinning->pending++;
}

static void put_rows(struct thinning *thinning)
{
    double *first = thinning->rows + thinning->count * thinning->columns;
    double *second = first + thinning->columns;
    for (size_t i = 0; i < thinning->columns; i++) {
        struct extremes seen = thinning->extremes[i];
        bool any = seen.least <= seen.most;
        first[i] = !any ? NAN : seen.falling ? seen.most : seen.least;
        second[i] = !any ? NAN : seen.falling ? seen.least : seen.most;
    }
    thinning->count += thinning->pending > 1 ? 2 : 1;
    forget(thinning);
}

static void halve(struct thinning *thinning)
{
    thinning->count = 0;
    for (size_t row = 0; row < thinning->capacity; row++) {
        take(thinning, thinning->rows + row * thinning->columns);
        if (thinning->pending == 4)
            put_rows(thinning);
    }
    thinning->span *= 2;
}

void thinning_add(struct thinning *thinning, const double *sample)
{
    if (thinning->count == thinning->capacity)
        halve(thinning);
    take(thinning, sample);
    if (thinning->pending == thinning->span)
        put_rows(thinning);
}

void thinning_finish(struct thinning *thinning)
{
    if (thinning->pending > 0)
        put_rows(thinning);
}

void thinning_free(struct thinning *thinning)
{
    free(thinning->rows);
    free(thinning->extremes);
}
