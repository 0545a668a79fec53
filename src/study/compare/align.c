#include "study/compare/align.h"

#include <stdlib.h>

#include "base/scalar.h"
#include "base/text.h"
#include "log/log_reader.h"

/* Some signals of one log, at its latest two samples. */
struct track {
    struct log_reader *reader;
    const struct topic *topic;
    double origin, time, earlier_time;
    size_t count;
    struct channel {
        int column;
        double value, earlier;
    } * channels;
};

static double first_motion_of(const json_t *summary)
{
    return json_number_value(json_object_get(json_object_get(summary, "marks"), "first_motion_s"));
}

static bool track_open(struct track *track, const json_t *summary, const char *const *names,
                       size_t count, struct error *error)
{
    track->reader = log_open(json_text(summary, "log"), error);
    if (!track->reader)
        return false;
    track->topic = log_topic(track->reader, "signals");
    track->origin = first_motion_of(summary);
    track->time = -INFINITY;
    track->count = count;
    track->channels = allocated(calloc(count + 1, sizeof *track->channels));
    for (size_t i = 0; i < count; i++)
        track->channels[i].column = topic_find(track->topic, names[i]);
    return true;
}

static bool track_advance(struct track *track)
{
    const unsigned char *row = log_next_signals(track->reader);
    if (!row)
        return false;
    track->earlier_time = track->time;
    track->time = topic_value(track->topic, 0, row) - track->origin;
    for (struct channel *c = track->channels; c < track->channels + track->count; c++) {
        c->earlier = c->value;
        c->value = topic_value(track->topic, c->column, row);
    }
    return true;
}

/* Reads what is left, since damage anywhere puts the whole log in doubt. */
static bool track_is_sound(struct track *track, struct error *error)
{
    while (log_next_signals(track->reader))
        continue;
    return log_sound(track->reader, error);
}

static void measure(struct track *base, struct track *other, struct signal_gap *gaps)
{
    const double same_time = 1e-9; /* s */
    double *samples = allocated(calloc(base->count + 1, sizeof *samples));
    while (track_advance(base)) {
        while (other->time < base->time - same_time && track_advance(other))
            continue;
        bool together = fabs(other->time - base->time) <= same_time;
        if (base->time < -same_time ||
            !(together || (other->time > base->time && isfinite(other->earlier_time))))
            continue;
        double back = (other->time - base->time) / (other->time - other->earlier_time);
        for (size_t i = 0; i < base->count; i++) {
            const struct channel *c = &other->channels[i];
            double there = together ? c->value : c->value + back * (c->earlier - c->value);
            double gap = fabs(there - base->channels[i].value);
            if (isfinite(gap)) {
                samples[i]++;
                gaps[i].rms += gap * gap;
                gaps[i].most = greater(gap, gaps[i].most);
            }
        }
    }
    for (size_t i = 0; i < base->count; i++) {
        gaps[i].rms = samples[i] > 0 ? sqrt(gaps[i].rms / samples[i]) : NAN;
        gaps[i].most = samples[i] > 0 ? gaps[i].most : NAN;
    }
    free(samples);
}

bool signal_gaps(const json_t *baseline, const json_t *other, const char *const *names,
                 size_t count, struct signal_gap *gaps, struct error *error)
{
    struct track tracks[2] = {0};
    for (size_t i = 0; i < count; i++)
        gaps[i].rms = gaps[i].most = 0;
    bool opened = track_open(&tracks[0], baseline, names, count, error) &&
                  track_open(&tracks[1], other, names, count, error);
    if (opened)
        measure(&tracks[0], &tracks[1], gaps);
    bool sound = opened && track_is_sound(&tracks[0], error) && track_is_sound(&tracks[1], error);
    for (size_t i = 0; i < COUNT_OF(tracks); i++) {
        log_close(tracks[i].reader);
        free(tracks[i].channels);
    }
    return sound;
}
