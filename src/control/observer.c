#include "control/observer.h"

#define LONGEST_STEP 0.005 /* s */
#define LONGEST_GAP 0.25   /* of missed time that is made up, s */

void observer_configure(struct observer *observer, const struct liquid_model *model, double rate,
                        double pitch)
{
    double steps = ceil(1 / (rate * LONGEST_STEP) - 1e-9);
    liquid_stepper_init(&observer->stepper, model, 1 / (rate * steps), pitch);
}

void observer_reset(struct observer *observer)
{
    *observer = (struct observer){
        .liquid = liquid_at_rest(), .stepper = observer->stepper, .drive.axial = GRAVITY};
}

static struct pair toward(struct pair from, struct pair to, double share)
{
    return (struct pair){from.x + share * (to.x - from.x), from.y + share * (to.y - from.y)};
}

static void add_to_mean(struct observer *observer, const struct liquid_drive *drive)
{
    struct liquid_drive *mean = &observer->drive;
    if (++observer->felt == 1) {
        *mean = *drive;
        return;
    }
    double share = 1.0 / observer->felt;
    mean->side = toward(mean->side, drive->side, share);
    mean->axial += share * (drive->axial - mean->axial);
    mean->tilt_rate = toward(mean->tilt_rate, drive->tilt_rate, share);
    mean->tilt_accel = toward(mean->tilt_accel, drive->tilt_accel, share);
}

void observer_feel(struct observer *observer, const struct liquid_model *model,
                   const struct cup_motion *cup, double time)
{
    double step = observer->stepper.dt;
    struct liquid_drive drive = liquid_feel(&observer->liquid, cup);
    /* Out of its range the model grows without bound; the wave must stay a number. */
    drive.axial = clamp(drive.axial, LIQUID_LEAST_FORCE * GRAVITY, 3 * GRAVITY);
    if (!observer->started)
        liquid_settle(&observer->liquid, model, &drive);
    if (!observer->started || fabs(time - observer->time) > LONGEST_GAP)
        observer->time = time - step;
    observer->started = true;

    add_to_mean(observer, &drive);
    while (time - observer->time > step / 2) {
        double wave = liquid_step(&observer->liquid, model, &observer->stepper, &observer->drive);
        observer->peak = greater(observer->peak, wave);
        observer->time += step;
        observer->felt = 0;
    }
}

double observer_take_wave(struct observer *observer)
{
    if (observer->peak >= 0)
        observer->wave = observer->peak;
    observer->peak = -1;
    return observer->wave;
}

struct pair observer_slope(const struct observer *observer, const struct liquid_model *model)
{
    const struct liquid *liquid = &observer->liquid;
    struct pair own = liquid_slope(liquid, model, &observer->drive);
    struct vec3 slope = vec3_add_scaled(vec3_scale(liquid->across, own.x),
                                        vec3_cross(liquid->axis, liquid->across), own.y);
    return (struct pair){slope.x, slope.y};
}
