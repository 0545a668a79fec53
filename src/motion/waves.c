#include "motion/waves.h"

#include <string.h>

int wave_case_count(const struct wave_models *models)
{
    const int liquids = models->payload ? models->payload->liquid_count : 0;
    return liquids * (models->accurate ? CASES_EACH : FREQUENCY_SCALES);
}

struct wave_case wave_case_at(const struct wave_models *models, int index)
{
    const int liquids = models->payload->liquid_count, group = index / FREQUENCY_SCALES;
    return (struct wave_case){group % liquids, &models->payload->liquids[group % liquids],
                              group >= liquids,
                              frequency_scale(models->spread, index % FREQUENCY_SCALES)};
}

void waves_copy(const struct wave_models *models, struct waves *waves, const struct waves *from)
{
    memcpy(waves->cases, from->cases, wave_case_count(models) * sizeof *waves->cases);
}

void waves_trust_accurate(const struct wave_models *models, struct waves *waves)
{
    const int each = models->accurate ? wave_case_count(models) / 2 : 0;
    memcpy(waves->cases, waves->cases + each, each * sizeof *waves->cases);
}

/* The highest of evenly spaced levels, with each peak between them found by a parabola. */
struct crest {
    double highest, last, before;
};

static void crest_add(struct crest *crest, double level, long index)
{
    const double rise = crest->last - crest->before, fall = crest->last - level;
    if (index > 1 && rise > 0 && fall > 0)
        crest->highest =
            greater(crest->last + square(rise - fall) / (8 * (rise + fall)), crest->highest);
    *crest = (struct crest){greater(crest->highest, level), level, crest->last};
}

struct wave_heights waves_run(const struct wave_models *models, struct waves *waves, double dt,
                              const struct slosh_drive *drives, int stride, long count)
{
    struct wave_heights heights = {0};
    for (int c = 0; c < wave_case_count(models); c++) {
        const struct wave_case of = wave_case_at(models, c);
        struct slosh_stepper stepper;
        slosh_stepper_init(&stepper, of.model, dt, of.scale);
        struct crest crest = {0};
        for (long i = 0; i < count; i++)
            crest_add(
                &crest,
                slosh_wave(of.model, of.accurate, &stepper, &waves->cases[c], &drives[i * stride]),
                i);
        const double wave = crest.highest;
        if (of.accurate)
            heights.accurate = wave_peak_worse(heights.accurate, wave_peak_of(of.model, wave));
        else
            heights.fast = greater(heights.fast, wave);
    }
    return heights;
}

struct wave_heights waves_stand(const struct wave_models *models, struct waves *waves,
                                const struct slosh_drive *drive, double duration, double dt)
{
    const double steps = ceil(duration / dt);
    return waves_run(models, waves, duration / steps, drive, 0, lround(steps));
}

void waves_rest(const struct wave_models *models, struct waves *waves, double duration)
{
    for (int c = 0; c < wave_case_count(models); c++) {
        const struct wave_case of = wave_case_at(models, c);
        slosh_rest(of.model, &waves->cases[c], duration, of.scale);
    }
}

void waves_settle(const struct wave_models *models, struct waves *waves,
                  const struct slosh_drive *drive)
{
    for (int c = 0; c < wave_case_count(models); c++)
        waves->cases[c] = slosh_settled(wave_case_at(models, c).model, drive);
}

double waves_envelope(const struct wave_models *models, const struct waves *waves)
{
    double bound = 0;
    for (int c = 0; c < wave_case_count(models); c++)
        bound = greater(bound, slosh_envelope(wave_case_at(models, c).model, &waves->cases[c]));
    return bound;
}
