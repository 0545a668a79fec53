#include "study/slosh/slosh.h"

#include <stdlib.h>

#include "log/output.h"
#include "model/liquid_fine.h"

/* Smoothing passes 98 % of the first mode's frequency at least, and all of the last's at most. */
#define LOWEST_CUTOFF 1.65
#define HIGHEST_CUTOFF 5.0

bool slosh_open(struct slosh *slosh, const char *path, const struct cup *cup, bool fine,
                struct error *error)
{
    *slosh = (struct slosh){.cup = *cup, .fine = fine, .least_force = INFINITY};
    liquid_model_init(&slosh->model, cup);
    const double first_mode = liquid_frequency(&slosh->model, 0);
    if (!recording_read(&slosh->recording, path, LOWEST_CUTOFF * first_mode,
                        HIGHEST_CUTOFF * liquid_frequency(&slosh->model, SLOSH_MODES - 1), error))
        return false;
    const double interval = slosh->recording.interval, period = 2 * M_PI / first_mode;
    if (interval <= 2 * period)
        return true;
    recording_free(&slosh->recording);
    return FAIL(
        error, STATUS_BAD_INPUT,
        "%s: its rows are %.3g s apart, and tell nothing of a wave with a period of %.2f s. "
        "Give t in seconds, and record at 50 Hz or more.",
        path, interval, period);
}

#define WARN(slosh, ...)                                                                           \
    error_set(&(slosh)->warnings[(slosh)->warning_count++], STATUS_PASS, __VA_ARGS__)

static void warn_of_range(struct slosh *slosh)
{
    const struct cup *cup = &slosh->cup;
    if (slosh->least_force < LIQUID_LEAST_FORCE * GRAVITY)
        WARN(slosh,
             "The force along the cup's axis falls to %.2f g at %.3f s. The model needs %.1f g, so "
             "the waves from there on are not to be trusted.",
             slosh->least_force / GRAVITY, slosh->least_force_time, LIQUID_LEAST_FORCE);
    if (slosh->peak > lesser(cup->radius, cup->fill))
        WARN(slosh, "The wave is higher than %s, which is out of the model's range.",
             cup->fill < cup->radius ? "the fill, so it would lay the bottom bare"
                                     : "the cup's radius, so it may break");
    slosh->in_range = slosh->warning_count == 0;
    if (slosh->fine && slosh->peak > FINE_STEEPEST * cup->radius)
        WARN(slosh,
             "The nonlinear terms of --fine hold only for waves under %.1f mm, and were faded out "
             "above that. For such waves the standard model agrees better with real water.",
             1000 * FINE_STEEPEST * cup->radius);
}

/* No filter can take out the noise at the slosh frequency, which builds up as a random walk. */
static double wave_of_noise(const struct slosh *slosh)
{
    const struct recording *recording = &slosh->recording;
    const double frequency = liquid_frequency(&slosh->model, 0), crest_factor = 2.5;
    double band = M_PI / recording->interval - recording->position.cutoff;
    double density = square(recording->position_change) / 3 * M_PI / band; /* m^2 s, on each axis */
    double memory = lesser(recording->duration, 0.5 / (slosh->model.damping * frequency));
    return crest_factor * slosh->model.gain[0] * frequency * sqrt(density * memory / 2);
}

static void warn_of_recording(struct slosh *slosh)
{
    const struct recording *recording = &slosh->recording;
    double first_mode = liquid_frequency(&slosh->model, 0) / (2 * M_PI);
    if (1 / recording->interval < 5 * first_mode)
        WARN(slosh,
             "Poses at %.3g Hz are too few for a liquid that sloshes at %.2f Hz, so the wave may "
             "read low. Record at %.0f Hz or more.",
             1 / recording->interval, first_mode, 10 * ceil(first_mode));
    if (wave_of_noise(slosh) > greater(0.2 * slosh->peak, 1e-4))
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
             vec3_length(recording_at(recording, 0).velocity));
}

static void write_row(FILE *csv, double time, double wave)
{
    char row[2 * OUTPUT_NUMBER_SIZE + 2];
    char *end = output_number(row, time, 14);
    *end++ = ',';
    end = output_number(end, 1000 * wave, 6);
    *end++ = '\n';
    fwrite(row, 1, end - row, csv);
}

static struct liquid_drive feel(struct slosh *slosh, struct liquid *liquid, double time)
{
    struct cup_motion cup = recording_at(&slosh->recording, time);
    struct liquid_drive drive = liquid_feel(liquid, &cup);
    if (cup.axis.z < cos(slosh->tilt))
        slosh->tilt = acos(clamp(cup.axis.z, -1, 1));
    if (drive.axial < slosh->least_force) {
        slosh->least_force = drive.axial;
        slosh->least_force_time = slosh->recording.start + time;
    }
    /* Outside the model's range the waves would grow without bound. */
    drive.axial = greater(drive.axial, LIQUID_LEAST_FORCE * GRAVITY);
    return drive;
}

void slosh_run(struct slosh *slosh, FILE *csv)
{
    const struct recording *recording = &slosh->recording;
    struct liquid liquid = liquid_at_rest();
    const long first = lround(ceil(recording->from / SLOSH_STEP));
    struct liquid_drive drive = feel(slosh, &liquid, (double)first * SLOSH_STEP);
    liquid_settle(&liquid, &slosh->model, &drive);
    struct liquid_stepper stepper;
    liquid_stepper_init(&stepper, &slosh->model, SLOSH_STEP, 1);
    struct fine_liquid *fine =
        slosh->fine ? fine_liquid_create(&slosh->cup, SLOSH_STEP, &liquid) : NULL;
    if (csv)
        fputs("t,wave_mm\n", csv);
    const double end = recording->ends_at_rest ? recording->duration + SLOSH_AFTER : recording->to;
    const long last = lround(floor(end / SLOSH_STEP));
    slosh->residual = recording->ends_at_rest ? 0 : NAN;
    /* A wave of many radii means nothing, and only overflow would follow. */
    for (long i = first; i <= last && slosh->peak < 1000 * slosh->cup.radius; i++) {
        const double time = (double)i * SLOSH_STEP;
        drive = feel(slosh, &liquid, time);
        double wave = fine ? fine_liquid_step(fine, &drive)
                           : liquid_step(&liquid, &slosh->model, &stepper, &drive);
        if (wave > slosh->peak) {
            slosh->peak = wave;
            slosh->peak_time = recording->start + time;
        }
        if (time > recording->duration)
            slosh->residual = greater(wave, slosh->residual);
        if (csv && i >= 0 && isfinite(wave))
            write_row(csv, recording->start + time, wave);
    }
    free(fine);
    warn_of_range(slosh);
    warn_of_recording(slosh);
}
