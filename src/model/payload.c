#include "model/payload.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/dynamics.h"
#include "model/slosh/equations.h"

/*
 * Neighbouring fills of a range differ by no more than this in their first frequency. A plan's
 * default spread of 5 % each way covers what lies between them.
 */
#define FILL_FREQUENCY_STEP 0.07

static double lowest_frequency(const struct slosh_model *liquid)
{
    return lesser(slosh_mode(liquid, NULL, 0, 0).frequency,
                  slosh_mode(liquid, NULL, 1, 0).frequency);
}

static struct slosh_model *add_liquid(struct payload *payload, size_t index, double fill)
{
    if (payload->liquid_count == MAX_LIQUIDS)
        return NULL;
    const struct vessel *vessel = &payload->vessels[index];
    struct slosh_model *liquid = &payload->liquids[payload->liquid_count++];
    *liquid = slosh_model_of(vessel, fill);
    liquid->vessel = (int)index;
    liquid->at = (struct vec3){vessel->at[0], vessel->at[1], fill - payload_floor(payload)};
    return liquid;
}

/* Halves the range between two liquids until neighbours are alike. */
static bool add_between(struct payload *payload, const struct slosh_model *low,
                        const struct slosh_model *high)
{
    const struct vessel *vessel = &payload->vessels[low->vessel];
    /* A wall that bulges between them changes the frequency, even if theirs are the same. */
    double fill = (low->fill + high->fill) / 2;
    double bulge = square(vessel_radius(vessel, fill)) / (low->radius * high->radius);
    if (fabs(log(lowest_frequency(high) / lowest_frequency(low))) + fabs(log(bulge)) <=
        FILL_FREQUENCY_STEP)
        return true;
    const struct slosh_model *middle = add_liquid(payload, low->vessel, fill);
    return middle && add_between(payload, low, middle) && add_between(payload, middle, high);
}

bool payload_prepare(struct payload *payload, struct error *error)
{
    payload->liquid_count = 0;
    for (size_t i = 0; i < payload->count; i++)
        add_liquid(payload, i, payload->vessels[i].fill);
    for (size_t i = 0; i < payload->count; i++) {
        const struct vessel *vessel = &payload->vessels[i];
        if (vessel->least_fill >= vessel->fill)
            continue;
        const struct slosh_model *low = add_liquid(payload, i, vessel->least_fill);
        if (low && add_between(payload, low, &payload->liquids[i]))
            continue;
        payload_release(payload);
        return FAIL(error, STATUS_BAD_INPUT,
                    "spans too wide a range: its waves differ so much that it would take more "
                    "than %d fills in all to cover them. Give a narrower one.",
                    MAX_LIQUIDS);
    }
    return true;
}

void payload_retain(const struct payload *payload)
{
    for (int i = 0; i < payload->liquid_count; i++)
        atomic_fetch_add(&payload->liquids[i].tables->users, 1);
}

void payload_release(struct payload *payload)
{
    for (int i = 0; i < payload->liquid_count; i++)
        if (atomic_fetch_sub(&payload->liquids[i].tables->users, 1) == 1)
            free(payload->liquids[i].tables);
    payload->liquid_count = 0;
}

void payload_replace(struct payload *payload, const struct payload *by)
{
    payload_retain(by);
    payload_release(payload);
    *payload = *by;
}

bool payload_equal(const struct payload *a, const struct payload *b)
{
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a vessel has no padding
    return a->count == b->count &&
           memcmp(a->vessels, b->vessels, a->count * sizeof *a->vessels) == 0;
}

bool payload_is_round(const struct payload *payload)
{
    return payload->count == 0 || (payload->count == 1 && !vessel_is_box(&payload->vessels[0]));
}

double payload_floor(const struct payload *payload)
{
    return payload->vessels[0].fill;
}

double payload_height(const struct payload *payload)
{
    double height = 0;
    for (size_t i = 0; i < payload->count; i++)
        height = greater(height, payload->vessels[i].height);
    return height;
}

double payload_radius(const struct payload *payload)
{
    double radius = 0;
    for (const struct vessel *at = payload->vessels; at < payload->vessels + payload->count; at++) {
        double x = fabs(at->at[0]), y = fabs(at->at[1]);
        radius = greater(radius, vessel_is_box(at)
                                     ? hypot(x + at->length / 2, y + at->width / 2)
                                     : hypot(x, y) + vessel_extent(at, (struct vec3){1, 0, 0}));
    }
    return radius;
}

double payload_freeboard(const struct payload *payload)
{
    double least = INFINITY;
    for (size_t i = 0; i < payload->count; i++)
        least = lesser(least, vessel_freeboard(&payload->vessels[i]));
    return least;
}

double payload_liquid_mass(const struct payload *payload)
{
    double mass = 0;
    for (size_t i = 0; i < payload->count; i++)
        mass += vessel_liquid_body(&payload->vessels[i]).mass;
    return mass;
}

/* The middle of a vessel's inside bottom, in the cup frame. */
static struct vec3 foot_of(const struct payload *payload, const struct vessel *vessel)
{
    return (struct vec3){vessel->at[0], vessel->at[1], -payload_floor(payload)};
}

struct body payload_body(const struct payload *payload, double empty_mass)
{
    struct body whole = {0};
    for (const struct vessel *at = payload->vessels; at < payload->vessels + payload->count; at++) {
        struct body own = body_join(vessel_liquid_body(at),
                                    vessel_wall_body(at, empty_mass / (double)payload->count));
        own.centre = vec3_add(own.centre, foot_of(payload, at));
        whole = body_join(whole, own);
    }
    return whole;
}

double payload_extent(const struct payload *payload, struct vec3 direction)
{
    double extent = 0;
    for (const struct vessel *at = payload->vessels; at < payload->vessels + payload->count; at++)
        extent = greater(extent,
                         vec3_dot(foot_of(payload, at), direction) + vessel_extent(at, direction));
    return extent;
}

struct slosh_mode payload_main_mode(const struct payload *payload)
{
    struct slosh_mode lowest = {.frequency = INFINITY};
    for (int i = 0; i < payload->liquid_count; i++)
        for (int axis = 0; axis < 2; axis++) {
            struct slosh_mode mode = slosh_mode(&payload->liquids[i], NULL, axis, 0);
            mode.depth -= payload->liquids[i].at.z;
            lowest = mode.frequency < lowest.frequency ? mode : lowest;
        }
    return lowest;
}

double payload_tilt_wave(const struct payload *payload, double tilt)
{
    double slope = sin(lesser(tilt, M_PI / 2)) / greater(cos(tilt), SLOSH_LEAST_FORCE), wave = 0;
    for (int i = 0; i < payload->liquid_count; i++) {
        const struct slosh_model *liquid = &payload->liquids[i];
        wave = greater(wave, slosh_wave_of_level(liquid, slope * liquid->radius));
    }
    return wave;
}

struct vessel_label payload_label(const struct payload *payload, int vessel)
{
    struct vessel_label label = {""};
    if (payload->count > 1)
        snprintf(label.text, sizeof label.text, " in cup %d", vessel + 1);
    return label;
}

void payload_stepper_init(struct payload_stepper *stepper, const struct payload *payload, double dt,
                          double frequency_scale)
{
    for (int i = 0; i < payload->liquid_count; i++)
        slosh_stepper_init(&stepper->liquids[i], &payload->liquids[i], dt, frequency_scale);
}

struct wave_peak accurate_step(const struct payload *payload, const struct payload_stepper *stepper,
                               struct payload_waves *waves, const struct slosh_drive *drive)
{
    struct wave_peak peak = {0};
    for (int i = 0; i < payload->liquid_count; i++) {
        const struct slosh_model *liquid = &payload->liquids[i];
        double wave = slosh_wave(liquid, true, &stepper->liquids[i], &waves->liquids[i], drive);
        peak = wave_peak_worse(peak, wave_peak_of(liquid, wave));
    }
    return peak;
}

void payload_rest(const struct payload *payload, struct payload_waves *waves, double duration,
                  double frequency_scale)
{
    for (int i = 0; i < payload->liquid_count; i++)
        slosh_rest(&payload->liquids[i], &waves->liquids[i], duration, frequency_scale);
}

void payload_settle(const struct payload *payload, struct payload_waves *waves,
                    const struct slosh_drive *drive)
{
    for (int i = 0; i < payload->liquid_count; i++)
        waves->liquids[i] = slosh_settled(&payload->liquids[i], drive);
}

struct wave_peak payload_envelope(const struct payload *payload, const struct payload_waves *waves)
{
    struct wave_peak peak = {0};
    for (int i = 0; i < payload->liquid_count; i++) {
        const struct slosh_model *liquid = &payload->liquids[i];
        peak =
            wave_peak_worse(peak, wave_peak_of(liquid, slosh_envelope(liquid, &waves->liquids[i])));
    }
    return peak;
}

struct vec3 payload_slope(const struct payload *payload, const struct payload_waves *waves,
                          const struct slosh_drive *drive)
{
    return payload->liquid_count ? slosh_slope(payload->liquids, waves->liquids, drive)
                                 : (struct vec3){0};
}
