/*
 * How far two trials' signals part, once both are counted from their first motion: over the time
 * that both cover, at the baseline's samples, with the other's interpolated.
 */
#include "log/log_reader.h"
#include "study/compare/compare.h"

#define SAME_TIME 1e-9 /* s */

enum { SIGNALS_MAX = MAIN_SIGNALS + TOLERANCES_MAX };

/* The compared signals of one log, at its latest two samples. */
struct track {
    struct log_reader *reader;
    const struct topic *topic;
    int count, columns[SIGNALS_MAX];
    double origin, time, earlier_time;
    double value[SIGNALS_MAX], earlier[SIGNALS_MAX];
};

static bool track_open(struct track *track, const struct comparison *comparison, size_t trial,
                       struct error *error)
{
    const json_t *summary = json_array_get(comparison->trials, trial);
    track->reader = log_open(json_text(summary, "log"), error);
    if (!track->reader)
        return false;
    track->topic = log_topic(track->reader, "signals");
    track->origin = fmax(json_number_at(summary, "marks.first_motion_s"), 0);
    track->time = -INFINITY;
    for (; track->count < comparison->signal_count; track->count++)
        track->columns[track->count] =
            topic_find(track->topic, comparison->signals[track->count].name);
    return true;
}

static bool track_advance(struct track *track)
{
    const unsigned char *row = log_next_signals(track->reader);
    if (!row)
        return false;
    track->earlier_time = track->time;
    track->time = topic_value(track->topic, 0, row) - track->origin;
    for (int i = 0; i < track->count; i++) {
        track->earlier[i] = track->value[i];
        track->value[i] = topic_value(track->topic, track->columns[i], row);
    }
    return true;
}

static void measure(struct track *base, struct track *other, struct compared_signal *signals,
                    size_t trial)
{
    double samples[SIGNALS_MAX] = {0}, squares[SIGNALS_MAX] = {0}, most[SIGNALS_MAX] = {0};
    while (track_advance(base)) {
        while (other->time < base->time - SAME_TIME && track_advance(other))
            continue;
        const bool together = fabs(other->time - base->time) <= SAME_TIME;
        if (base->time < -SAME_TIME ||
            !(together || (other->time > base->time && isfinite(other->earlier_time))))
            continue;
        const double back = (other->time - base->time) / (other->time - other->earlier_time);
        for (int i = 0; i < base->count; i++) {
            const double change = together ? 0 : back * (other->earlier[i] - other->value[i]);
            const double gap = fabs(other->value[i] + change - base->value[i]);
            if (isfinite(gap)) {
                samples[i]++;
                squares[i] += gap * gap;
                most[i] = greater(gap, most[i]);
            }
        }
    }
    while (log_next_signals(other->reader)) /* damage anywhere puts the whole log in doubt */
        continue;
    for (int i = 0; i < base->count; i++) {
        signals[i].rms[trial] = sqrt(squares[i] / samples[i]);
        signals[i].most[trial] = samples[i] > 0 ? most[i] : NAN;
    }
}

bool compare_signals(struct comparison *comparison, size_t trial, struct error *error)
{
    struct track base = {0}, other = {0};
    bool sound =
        track_open(&base, comparison, 0, error) && track_open(&other, comparison, trial, error);
    if (sound)
        measure(&base, &other, comparison->signals, trial);
    sound = sound && log_sound(base.reader, error) && log_sound(other.reader, error);
    log_close(base.reader);
    log_close(other.reader);
    return sound;
}
