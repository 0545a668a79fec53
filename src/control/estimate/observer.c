#include "control/estimate/observer.h"

#include "model/payload.h"

#define LONGEST_STEP 0.005 /* s */
#define LONGEST_GAP 0.25   /* of missed time that is made up, s */

void observer_configure(struct observer *observer, const struct payload *payload, double rate,
                        double frequency_scale)
{
    observer->dt = 1 / (rate * ceil(1 / (rate * LONGEST_STEP) - 1e-9));
    payload_stepper_init(&observer->stepper, payload, observer->dt, frequency_scale);
}

void observer_reset(struct observer *observer)
{
    observer->waves = (struct payload_waves){0};
    observer->peak = (struct wave_peak){0};
    observer->axes = MAT3_IDENTITY;
    observer->drive = SLOSH_STILL;
    observer->started = false;
    observer->felt = 0;
}

static void add_to_mean(struct observer *observer, const struct slosh_drive *drive)
{
    struct slosh_drive *mean = &observer->drive;
    double share = 1.0 / ++observer->felt;
    mean->force = vec3_between(mean->force, drive->force, share);
    mean->spin = vec3_between(mean->spin, drive->spin, share);
    mean->spin_rate = vec3_between(mean->spin_rate, drive->spin_rate, share);
}

void observer_feel(struct observer *observer, const struct payload *payload,
                   const struct body_motion *cup, double time)
{
    struct slosh_drive drive = slosh_drive_of(cup);
    /* Out of its range the model grows without bound, and one knock would hide all that follows. */
    drive.force.z = clamp(drive.force.z, SLOSH_LEAST_FORCE * GRAVITY, 3 * GRAVITY);
    if (!observer->started)
        payload_settle(payload, &observer->waves, &drive);
    if (!observer->started || fabs(time - observer->time) > LONGEST_GAP)
        observer->time = time - observer->dt;
    observer->started = true;
    observer->axes = cup->pose.rotation;

    add_to_mean(observer, &drive);
    while (time - observer->time > observer->dt / 2) {
        struct wave_peak peak =
            accurate_step(payload, &observer->stepper, &observer->waves, &observer->drive);
        observer->peak = observer->peak_taken ? peak : wave_peak_worse(observer->peak, peak);
        observer->peak_taken = false;
        observer->time += observer->dt;
        observer->felt = 0;
    }
}

struct wave_peak observer_take_peak(struct observer *observer)
{
    observer->peak_taken = true;
    return observer->peak;
}

struct vec3 observer_slope(const struct observer *observer, const struct payload *payload)
{
    return mat3_apply(observer->axes, payload_slope(payload, &observer->waves, &observer->drive));
}
