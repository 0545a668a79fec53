#include "study/slosh/recording.h"

#include <stdlib.h>

enum { LEAST_ROWS = 8 };

#define GAP_INTERVALS 12.0    /* this many usual intervals make a gap, in which a spline bulges */
#define STILL_WITHIN 0.002    /* m, or rad: the cup has not moved across a gap */
#define NYQUIST_SHARE 0.8     /* the highest cutoff that a rate allows */
#define NEGLIGIBLE_ACCEL 3e-3 /* m/s^2 */
#define AXIS_LEVER 0.03       /* m: makes the axis's acceleration comparable with that */
#define GLANCE 0.025          /* s: over which the cup is seen to move at an end */
#define FLAP_SWING 3.0 /* rad of the cutoff: the spline is unsure this near an end that moves */
#define RESTING_SPEED 0.005 /* m/s */
#define REST_SWING 12.0     /* rad of the lowest cutoff: the filter remembers no longer */

/* The mean of the intervals, leaving out the gaps. */
static double usual_interval(const struct poses *poses)
{
    double usual = INFINITY;
    for (int pass = 0; pass < 3; pass++) {
        double sum = 0, count = 0;
        for (size_t i = 1; i < poses->count; i++) {
            double interval = poses->times[i] - poses->times[i - 1];
            if (interval > 0 && interval <= GAP_INTERVALS * usual) {
                sum += interval;
                count++;
            }
        }
        usual = sum / count;
    }
    return usual;
}

/*
 * Fills each gap with a straight line: many robots log nothing while they stand still. It also adds
 * rest `before` and `after`, s; else the filter would blur a sudden start into a wrong speed.
 */
static void bridge_gaps(struct recording *recording, struct poses *poses, double longest,
                        double spacing, double before, double after)
{
    struct poses filled = {0};
    const long last = (long)poses->count - 1;
    for (long i = before > 0 ? -1 : 0; i <= last + (after > 0); i++) {
        const long to = (long)clamp((double)i, 0, (double)last), from = i > 0 ? i - 1 : 0;
        const double time = i < 0 ? -before : poses->times[to] + (i > last ? after : 0);
        const double begun = filled.count ? filled.times[filled.count - 1] : time,
                     gap = time - begun;
        const int parts = gap > longest ? (int)(gap / spacing) : 1;
        for (int k = 1; k <= parts; k++) {
            const double share = (double)k / parts;
            struct vec3 at[TRACKS];
            for (int track = 0; track < TRACKS; track++) {
                const struct vec3 *points = poses->tracks[track],
                                  way = vec3_sub(points[to], points[from]);
                at[track] = k < parts ? vec3_add_scaled(points[from], way, share) : points[to];
                if (parts > 1 && vec3_length(way) > STILL_WITHIN)
                    recording->longest_gap = greater(recording->longest_gap, gap);
            }
            poses_add(&filled, k < parts ? begun + share * gap : time, at);
        }
    }
    poses_free(poses);
    *poses = filled;
}

/* Gives the RMS distance of the points from the spline, or NaN if there is none. */
static double fit(struct lowpass_spline *spline, const struct lowpass_request *request)
{
    if (!lowpass_spline_fit(spline, request))
        return NAN;
    double sum = 0;
    for (size_t i = 0; i < request->count; i++) {
        struct vec3 at[3];
        lowpass_spline_at(spline, request->times[i], at);
        sum += square(vec3_length(vec3_sub(at[0], request->points[i])));
    }
    return sqrt(sum / (double)request->count);
}

static double distance_between(const struct lowpass_spline *spline, double from, double to)
{
    struct vec3 a[3], b[3];
    lowpass_spline_at(spline, from, a);
    lowpass_spline_at(spline, to, b);
    return vec3_length(vec3_sub(a[0], b[0]));
}

/*
 * Whether the cup is at rest at the first pose, or at the last. Speed is poorly known at an end,
 * but a cup that starts from rest goes at most a quarter as far in half the time, and not half as
 * far.
 */
static bool rests_at(const struct poses *poses, bool end, struct lowpass_request request,
                     double reach)
{
    const size_t last = poses->count - 1;
    const double time = poses->times[end ? last : 0];
    size_t count = LEAST_ROWS;
    while (count <= last && fabs(poses->times[end ? last - count : count] - time) < reach)
        count++;
    request.count = count;
    request.times = poses->times + (end ? poses->count - count : 0);
    request.points = poses->tracks[TRACK_POSITION] + (end ? poses->count - count : 0);
    struct lowpass_spline spline = {0};
    double noise = request.times[count - 1] > request.times[0] ? fit(&spline, &request) : NAN;
    if (!spline.controls)
        return true;
    double glance = (end ? -1 : 1) * greater(GLANCE, M_PI / request.highest);
    double near = distance_between(&spline, time, time + glance);
    double far = distance_between(&spline, time, time + 2 * glance);
    free(spline.controls);
    return near < 0.35 * far || near < greater(RESTING_SPEED * fabs(glance), 4 * noise);
}

static bool smooth(struct recording *recording, struct poses *poses, bool with_spin, double lowest,
                   double highest)
{
    recording->interval = usual_interval(poses);
    highest = lesser(highest, NYQUIST_SHARE * M_PI / recording->interval);
    const double spacing = 2 / highest;
    const double longest = greater(GAP_INTERVALS * recording->interval, 10 * spacing);
    const double rest = greater(REST_SWING / lowest, 2 * longest);
    struct lowpass_request request = {
        .lowest = lowest, .highest = highest, .negligible = NEGLIGIBLE_ACCEL};
    bridge_gaps(recording, poses, longest, spacing, 0, 0);
    recording->starts_at_rest = rests_at(poses, false, request, 2 * rest);
    recording->ends_at_rest = rests_at(poses, true, request, 2 * rest);
    bridge_gaps(recording, poses, longest, spacing, recording->starts_at_rest ? rest : 0,
                recording->ends_at_rest ? rest : 0);

    request.count = poses->count;
    request.times = poses->times;
    request.points = poses->tracks[TRACK_POSITION];
    recording->position_change = fit(&recording->position, &request);
    request.points = poses->tracks[TRACK_AXIS];
    request.negligible = NEGLIGIBLE_ACCEL / AXIS_LEVER;
    recording->axis_change = fit(&recording->axis, &request);
    request.points = poses->tracks[TRACK_ACROSS];
    if (with_spin)
        recording->axis_change = greater(recording->axis_change, fit(&recording->across, &request));
    double unsure = FLAP_SWING / lesser(recording->position.cutoff, recording->axis.cutoff);
    unsure = lesser(unsure, recording->duration / 4);
    recording->from = recording->starts_at_rest ? -rest : unsure;
    recording->to = recording->duration + (recording->ends_at_rest ? rest : -unsure);
    return isfinite(recording->position_change + recording->axis_change);
}

bool recording_fit(struct recording *recording, struct poses *poses, bool with_spin, double lowest,
                   double highest, struct error *error)
{
    *recording = (struct recording){
        .start = poses->start, .duration = poses->times[poses->count - 1], .rows = poses->count};
    bool fitted = (recording->rows >= LEAST_ROWS && recording->duration >= 0.01 &&
                   smooth(recording, poses, with_spin, lowest, highest)) ||
                  FAIL(error, STATUS_BAD_INPUT,
                       "%zu poses over %g s are too few to tell the cup's acceleration. Record "
                       "the whole motion, at 50 Hz or more.",
                       recording->rows, recording->duration);
    poses_free(poses);
    if (!fitted)
        recording_free(recording);
    return fitted;
}

/* A track's value and two derivatives; all still after the end. */
static void track_at(const struct recording *recording, const struct lowpass_spline *track,
                     double time, struct vec3 at[3])
{
    lowpass_spline_at(track, lesser(time, recording->to), at);
    if (time > recording->to)
        at[1] = at[2] = (struct vec3){0};
}

struct body_motion recording_at(const struct recording *recording, double time, struct vec3 across)
{
    struct vec3 point[3], axis[3], side[3] = {across};
    track_at(recording, &recording->position, time, point);
    track_at(recording, &recording->axis, time, axis);
    if (recording->across.controls)
        track_at(recording, &recording->across, time, side);
    const struct vec3 z = vec3_unit(axis[0]), x = vec3_unit(vec3_across(side[0], z)),
                      y = vec3_cross(z, x);
    struct body_motion cup = {
        {{x, y, z}, point[0]}, point[1], point[2], vec3_cross(z, axis[1]), vec3_cross(z, axis[2])};
    if (recording->across.controls) {
        double twist = vec3_dot(side[1], y);
        double twist_rate = vec3_dot(side[2], y) - vec3_dot(cup.spin, x) * vec3_dot(cup.spin, y);
        cup.spin = vec3_add_scaled(cup.spin, z, twist);
        cup.spin_rate =
            vec3_add_scaled(vec3_add_scaled(cup.spin_rate, z, twist_rate), axis[1], twist);
    }
    return cup;
}

void recording_free(struct recording *recording)
{
    free(recording->position.controls);
    free(recording->axis.controls);
    free(recording->across.controls);
    *recording = (struct recording){0};
}
