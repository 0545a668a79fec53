#include "study/slosh/slosh.h"

#include "model/payload.h"

#define AFTER 1.0 /* the liquid is followed for this long once the cup has come to rest, s */

/* Smoothing passes 98 % of the first mode's frequency at least, and all of the last's at most. */
#define LOWEST_CUTOFF 1.65
#define HIGHEST_CUTOFF 5.0

/* Of the liquids' nth sloshing modes, rad/s. */
static double highest_frequency(const struct payload *payload, int n)
{
    double highest = 0;
    for (int i = 0; i < 2 * payload->liquid_count; i++)
        highest = greater(highest, slosh_mode(&payload->liquids[i / 2], NULL, i % 2, n).frequency);
    return highest;
}

bool slosh_open(struct slosh *slosh, const struct payload *payload, struct poses *poses,
                struct error *error)
{
    *slosh = (struct slosh){.payload = payload, .least_force = INFINITY};
    const double first_mode = highest_frequency(payload, 0);
    if (!recording_fit(&slosh->recording, poses, !payload_is_round(payload),
                       LOWEST_CUTOFF * first_mode,
                       HIGHEST_CUTOFF * highest_frequency(payload, SLOSH_MODES - 1), error))
        return false;
    const double interval = slosh->recording.interval, period = 2 * M_PI / first_mode;
    if (interval <= 2 * period)
        return true;
    recording_free(&slosh->recording);
    return FAIL(error, STATUS_BAD_INPUT,
                "the rows are %.3g s apart, and tell nothing of a wave with a period of %.2f s. "
                "Record at 50 Hz or more; or say the unit of t, as in --units ms.",
                interval, period);
}

#define WARN(slosh, ...)                                                                           \
    error_set(&(slosh)->warnings[(slosh)->warning_count++], STATUS_PASS, __VA_ARGS__)

static void warn_of_range(struct slosh *slosh)
{
    if (slosh->least_force < SLOSH_LEAST_FORCE * GRAVITY)
        WARN(slosh,
             "The force along the cup's axis falls to %.2f g at %.3f s. The model needs %.1f g, so "
             "the waves from there on are not to be trusted.",
             slosh->least_force / GRAVITY, slosh->least_force_time, SLOSH_LEAST_FORCE);
    if (slosh->peak.range > 1)
        WARN(slosh,
             "The wave is higher than the cup's radius or its fill, so it may break or lay the "
             "bottom bare. That is out of the model's range.");
    slosh->in_range = slosh->warning_count == 0;
}

/* No filter can take out the noise at the slosh frequency, which builds up as a random walk. */
static double wave_of_noise(const struct slosh *slosh)
{
    const struct recording *recording = &slosh->recording;
    const struct slosh_mode mode = payload_main_mode(slosh->payload);
    const double frequency = mode.frequency, crest_factor = 2.5;
    double band = M_PI / recording->interval - recording->position.cutoff;
    double density = square(recording->position_change) / 3 * M_PI / band; /* m^2 s, on each axis */
    double memory =
        lesser(recording->duration, 0.5 / (slosh->payload->liquids[0].damping * frequency));
    return crest_factor * mode.gain * frequency * sqrt(density * memory / 2);
}

static void warn_of_recording(struct slosh *slosh)
{
    const struct recording *recording = &slosh->recording;
    double first_mode = highest_frequency(slosh->payload, 0) / (2 * M_PI);
    if (1 / recording->interval < 5 * first_mode)
        WARN(slosh,
             "Poses at %.3g Hz are too few for a liquid that sloshes at %.2f Hz, so the wave may "
             "read low. Record at %.0f Hz or more.",
             1 / recording->interval, first_mode, 10 * ceil(first_mode));
    if (wave_of_noise(slosh) > greater(0.2 * slosh->peak.wave, 1e-4))
        WARN(slosh,
             "Noise or rounding in the poses could by itself raise about %.1f mm of this wave. "
             "Record more digits, or at a higher rate.",
             1000 * wave_of_noise(slosh));
    if (recording->longest_gap > 0)
        WARN(
            slosh,
            "The cup moved during a gap of %.3g s in the poses. A straight line was put across it, "
            "which can raise a false wave.",
            recording->longest_gap);
    if (!recording->starts_at_rest)
        WARN(slosh,
             "The cup seems to move at %.2f m/s in the first row. The liquid is taken to have no "
             "wave there, so start the recording at rest.",
             vec3_length(recording_at(recording, 0, (struct vec3){1, 0, 0}).velocity));
}

/* `across` is the cup's x axis at the step before, and gets the present one. */
static struct slosh_drive feel(struct slosh *slosh, struct vec3 *across, double time)
{
    const struct body_motion cup = recording_at(&slosh->recording, time, *across);
    struct slosh_drive drive = slosh_drive_of(&cup);
    *across = cup.pose.rotation.x;
    if (cup.pose.rotation.z.z < cos(slosh->tilt))
        slosh->tilt = acos(clamp(cup.pose.rotation.z.z, -1, 1));
    for (int i = 0; i < slosh->payload->liquid_count; i++) {
        const double force = slosh_force_at(&drive, slosh->payload->liquids[i].at).z;
        if (force < slosh->least_force) {
            slosh->least_force = force;
            slosh->least_force_time = slosh->recording.start + time;
        }
    }
    /* Outside the model's range the waves would grow without bound. */
    drive.force.z = greater(drive.force.z, SLOSH_LEAST_FORCE * GRAVITY);
    return drive;
}

void slosh_run(struct slosh *slosh, slosh_watch *watch, void *context)
{
    const struct recording *recording = &slosh->recording;
    const double end = recording->ends_at_rest ? recording->duration + AFTER : recording->to;
    const long first = lround(ceil(recording->from / SLOSH_STEP)),
               last = lround(floor(end / SLOSH_STEP));
    struct vec3 across = {1, 0, 0};
    struct slosh_drive drive = feel(slosh, &across, (double)first * SLOSH_STEP);
    struct payload_waves waves;
    struct payload_stepper stepper;
    payload_settle(slosh->payload, &waves, &drive);
    payload_stepper_init(&stepper, slosh->payload, SLOSH_STEP, 1);
    slosh->residual = recording->ends_at_rest ? 0 : NAN;
    for (long i = first; i <= last; i++) {
        const double time = (double)i * SLOSH_STEP;
        drive = feel(slosh, &across, time);
        const struct wave_peak now = accurate_step(slosh->payload, &stepper, &waves, &drive);
        if (now.wave > slosh->peak.wave)
            slosh->peak_time = recording->start + time;
        slosh->peak = wave_peak_worse(slosh->peak, now);
        if (time > recording->duration)
            slosh->residual = greater(now.wave, slosh->residual);
        if (watch && i >= 0)
            watch(context, recording->start + time, now.wave);
    }
    warn_of_range(slosh);
    warn_of_recording(slosh);
}
