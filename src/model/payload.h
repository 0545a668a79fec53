/*
 * The vessels in the grasp, and their waves. The cup frame has its origin at the centre of the
 * first vessel's still surface (of a range of fills, the highest), and z along its axis. All
 * vessels stand on one floor. Only payload_prepare() allocates.
 */
#pragma once

#include "model/slosh/slosh.h"

enum { MAX_VESSELS = 8, MAX_LIQUIDS = 16 };

/* All zero is an empty hand. */
struct payload {
    struct vessel vessels[MAX_VESSELS];
    size_t count;
    /* Set by payload_prepare(). One for each vessel, and several for one with a range of fills. */
    struct slosh_model liquids[MAX_LIQUIDS];
    int liquid_count;
};

/* Solves for the modes. If the fills range too widely, the reason reads on from a key. */
bool payload_prepare(struct payload *payload, struct error *error);

/*
 * A copy by assignment lasts as long as its original, and a retained copy until it is released
 * itself. Settings release their own payload.
 */
void payload_retain(const struct payload *payload);
void payload_release(struct payload *payload);

/* Releases `payload`, and makes it a retained copy of another. */
void payload_replace(struct payload *payload, const struct payload *by);

bool payload_equal(const struct payload *a, const struct payload *b);

/* Whether a turn about the cup frame's z changes nothing: one round vessel, or none. */
bool payload_is_round(const struct payload *payload);

double payload_floor(const struct payload *payload);       /* below the cup frame's origin, m */
double payload_height(const struct payload *payload);      /* of the tallest, from the floor, m */
double payload_radius(const struct payload *payload);      /* of a cylinder on z round all, m */
double payload_freeboard(const struct payload *payload);   /* the least, m; infinite if empty */
double payload_liquid_mass(const struct payload *payload); /* kg */

/* Liquids and vessels as one rigid body in the cup frame. The vessels share `empty_mass`, kg. */
struct body payload_body(const struct payload *payload, double empty_mass);

/* How far it reaches from the cup frame's origin along a unit vector in that frame, m. */
double payload_extent(const struct payload *payload, struct vec3 direction);

/* The mode of the lowest frequency. Its depth is measured from the cup frame's origin. */
struct slosh_mode payload_main_mode(const struct payload *payload);

/* The highest wave that a steady tilt shows, whichever way it leans, m. */
double payload_tilt_wave(const struct payload *payload, double tilt);

struct vessel_label {
    char text[24];
};

/* For messages: " in cup 2" on a tray, and nothing for a lone vessel. */
struct vessel_label payload_label(const struct payload *payload, int vessel);

/* Every liquid's wave. All zero is still liquid, held upright. */
struct payload_waves {
    struct slosh_state liquids[MAX_LIQUIDS];
};

struct payload_stepper {
    struct slosh_stepper liquids[MAX_LIQUIDS];
};

/* The worst of the liquids. All zero is none. */
struct wave_peak {
    double wave;     /* the greatest height at any wall, m */
    double risk;     /* the greatest of wave / freeboard: 1 is a spill */
    double range;    /* the greatest of wave / the model's range: above 1 it is not to be trusted */
    int wave_vessel; /* which vessel has that wave */
    int risk_vessel;
};

static inline struct wave_peak wave_peak_of(const struct slosh_model *liquid, double wave)
{
    return (struct wave_peak){wave, wave / liquid->freeboard, wave / liquid->range, liquid->vessel,
                              liquid->vessel};
}

static inline struct wave_peak wave_peak_worse(struct wave_peak a, struct wave_peak b)
{
    return (struct wave_peak){greater(a.wave, b.wave), greater(a.risk, b.risk),
                              greater(a.range, b.range),
                              b.wave > a.wave ? b.wave_vessel : a.wave_vessel,
                              b.risk > a.risk ? b.risk_vessel : a.risk_vessel};
}

/* For accurate_step(). Keep dt to 10 ms. `frequency_scale` multiplies every frequency. */
void payload_stepper_init(struct payload_stepper *stepper, const struct payload *payload, double dt,
                          double frequency_scale);

/* One slosh_wave() of each liquid, in the accurate model. */
struct wave_peak accurate_step(const struct payload *payload, const struct payload_stepper *stepper,
                               struct payload_waves *waves, const struct slosh_drive *drive);

/* Leaves the payload upright and still for any time, in one exact step. */
void payload_rest(const struct payload *payload, struct payload_waves *waves, double duration,
                  double frequency_scale);

/* Makes each surface flat, as this drive leaves it if it is steady. */
void payload_settle(const struct payload *payload, struct payload_waves *waves,
                    const struct slosh_drive *drive);

/* A bound on every later wave, if the payload stays upright and still from now on. */
struct wave_peak payload_envelope(const struct payload *payload, const struct payload_waves *waves);

/* For pictures: how far the first surface rises at its wall along the cup frame's x and y, m. */
struct vec3 payload_slope(const struct payload *payload, const struct payload_waves *waves,
                          const struct slosh_drive *drive);
