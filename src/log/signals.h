/* The one table of signals. It feeds the log, CSV, console, stream, report and `expect:`. */
#pragma once

#include <jansson.h>

#include "base/field.h"
#include "log/record.h"

enum { SIGNALS_MAX = 256 };

struct signal {
    struct field field; /* its name, which ends in its unit, and its place in struct record */
    double scale;       /* from SI to that unit */
    /* In SI, for one that is no member. `index` is its joint's, from 0. */
    double (*derive)(const struct record *record, int index);
    const char *help; /* NULL where the row above tells */
};

extern const struct signal signals[];
extern const size_t signal_count;

/* NULL if there is none of that name, such as "wave_mm". */
const struct signal *signal_named(const char *name);

/* In the unit of its name. NaN where the plant does not give it. */
static inline double signal_value(const struct signal *signal, const struct record *record)
{
    const struct field *field = &signal->field;
    if (field->joint > record->joint_count)
        return NAN;
    return signal->scale * (signal->derive
                                ? signal->derive(record, field->joint - 1)
                                : field_load(field->type, (const char *)record + field->offset));
}

/* Whether the controller alone makes it, so that a replay gives it again. */
bool signal_is_controllers(const struct signal *signal);

/* {"name": value, ...} for every signal that has a value. */
json_t *signals_json(const struct record *record);

/* The best knowledge of the cup: the truth on a simulated plant, else the estimate. */
static inline double record_wave(const struct record *record)
{
    return record->has_truth ? record->truth.wave : record->control.estimate.wave;
}

static inline struct wave_peak record_peak(const struct record *record)
{
    const struct truth *truth = &record->truth;
    const struct estimate *estimate = &record->control.estimate;
    return record->has_truth
               ? (struct wave_peak){truth->wave, truth->spill_risk, truth->wave_range,
                                    .risk_vessel = truth->vessel}
               : (struct wave_peak){estimate->wave, estimate->spill_risk, estimate->wave_range,
                                    .risk_vessel = estimate->vessel};
}

static inline struct vec3 record_axis(const struct record *record)
{
    return record->has_truth ? record->truth.axis : record->control.estimate.cup.axis;
}

static inline struct vec3 record_position(const struct record *record)
{
    return record->has_truth ? record->truth.position : record->control.estimate.cup.position;
}

/* In g. */
static inline double record_axial_force(const struct record *record)
{
    const struct cup_motion *cup = &record->control.estimate.cup;
    return record->has_truth ? record->truth.axial_force
                             : vec3_dot(specific_force(cup->accel), cup->axis) / GRAVITY;
}

/* The angle between two unit vectors that are this far apart, rad. */
static inline double angle_of_chord(double chord)
{
    return 2 * asin(lesser(1, chord / 2));
}

/* Between the cup's axis and its reference, rad. */
static inline double record_tilt_error(const struct record *record)
{
    return angle_of_chord(
        vec3_length(vec3_sub(record_axis(record), record->control.tracking.reference_axis)));
}
