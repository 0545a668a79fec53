/* The panels that are written in words and figures. */
#include "console/console.h"
#include "log/outcome.h"

enum { LABEL_WIDTH = 12 };

static enum ink risk_ink(double spill_risk)
{
    return spill_risk >= 0.85 ? INK_BAD : spill_risk >= 0.5 ? INK_WARNING : INK_GOOD;
}

/* A dash stands for what the plant does not give. */
static struct number_text figure(double value, int width, int decimals)
{
    struct number_text shown;
    if (isnan(value))
        snprintf(shown.text, sizeof shown.text, "%*s", width, "-");
    else
        snprintf(shown.text, sizeof shown.text, "%*.*f", width, decimals, value);
    return shown;
}

void meter_banner(const struct feed *feed, struct area area)
{
    const json_t *status = feed->status;
    bool stale = feed_is_stale(feed);
    enum ink ink = stale || *json_text(status, "fault") ? INK_ALARM : INK_BANNER;
    paint_fill(area, ink);
    int column =
        paint_text(area, 0, 1, ink, "%s  %s  %s", outcome_plant(status),
                   stale ? "NO ANSWER" : json_text(status, "state"), json_text(status, "rig"));
    const char *phase = json_text(status, "phase"), *job = json_text(status, "job");
    if (strcmp(phase, "idle") != 0)
        column = paint_text(area, 0, column, ink, "  %s: %s %.1f s", json_text(status, "profile"),
                            phase, json_number_in(status, "time_s"));
    else if (*job)
        column =
            paint_text(area, 0, column, ink, "  %s", strcmp(job, "run") == 0 ? "planning" : job);
    if (column + 10 < area.columns)
        paint_text(area, 0, -2, ink, "spillrig");
}

static void reading(struct area area, int row, const char *label, double value, const char *unit,
                    const char *caveat)
{
    paint_text(area, row, 1, INK_PLAIN, "%s", label);
    int column = paint_text(area, row, LABEL_WIDTH, INK_STRONG, "%s", figure(value, 6, 2).text);
    paint_text(area, row, column + 1, INK_FAINT, "%s %s", unit, caveat);
}

static void bus_health(const json_t *status, struct area area, int row)
{
    static const char *const names[] = {"arm", "imu"};
    int column = LABEL_WIDTH;
    paint_text(area, row, 1, INK_PLAIN, "bad frames");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const json_t *bus = json_object_get(json_object_get(status, "buses"), names[i]);
        double bad = json_number_in(bus, "bad_frames"), trip = json_number_in(bus, "round_trip_ms");
        if (json_flag(bus, "unplugged"))
            column = paint_text(area, row, column, INK_BAD, "%s UNPLUGGED ", names[i]);
        else
            column = paint_text(area, row, column, bad > 0 ? INK_WARNING : INK_GOOD, "%s %.0f ",
                                names[i], bad);
        if (trip > 0)
            column = paint_text(area, row, column, INK_FAINT, "(%.1f ms) ", trip);
    }
}

void meter_readings(const struct feed *feed, struct area area)
{
    const json_t *status = feed->status, *loop = json_object_get(status, "loop");
    bool simulated = strcmp(json_text(status, "plant"), "sim") == 0;
    bool from_joints = !simulated && !json_flag(status, "imu");
    double risk = json_number_in(status, "spill_risk");
    area = paint_box(area, "Now");
    reading(area, 0, "tilt", json_number_in(status, "tilt_deg"), "deg",
            from_joints ? "from the joints" : "");
    reading(area, 1, "tilt error", json_number_in(status, "tilt_error_deg"), "deg", "");
    reading(area, 2, "wave", json_number_in(status, "wave_mm"), "mm", simulated ? "" : "estimate");
    reading(area, 3, "spill risk", risk, "", "");
    paint_bar(area, 3, LABEL_WIDTH + 7, area.columns - LABEL_WIDTH - 8, risk, risk_ink(risk));
    paint_text(area, 4, 1, INK_PLAIN, "%-*s%.3f %.3f %.3f m", LABEL_WIDTH - 1, "position",
               json_number_at(status, "position.0"), json_number_at(status, "position.1"),
               json_number_at(status, "position.2"));
    paint_text(area, 5, 1, INK_PLAIN, "%-*s%g Hz, %.0f overruns", LABEL_WIDTH - 1, "loop",
               json_number_in(loop, "rate_hz"), json_number_in(loop, "overruns"));
    paint_text(area, 6, 1, INK_PLAIN, "%-*s%.1f us, p99 %.1f us", LABEL_WIDTH - 1, "late",
               json_number_in(loop, "late_p50_us"), json_number_in(loop, "late_p99_us"));
    bus_health(status, area, 7);
}

void meter_joints(const struct feed *feed, struct area area)
{
    struct area inside = paint_box(area, "Joints");
    paint_text((struct area){area.top, area.left, area.rows > 1, area.columns - 1}, 0, 17,
               INK_FAINT, " deg   error  load  C ");
    const json_t *joints = json_object_get(feed->status, "joints");
    for (size_t j = 0; j < json_array_size(joints); j++) {
        const json_t *joint = json_array_get(joints, j);
        double load = 100 * fabs(json_number_in(joint, "load"));
        enum ink ink = !json_flag(joint, "torque_on") ? INK_FAINT
                       : load > 75                    ? INK_WARNING
                                                      : INK_PLAIN;
        paint_text(inside, (int)j, 0, ink, "%-13.13s %s %s %s%% %s", json_text(joint, "name"),
                   figure(json_number_in(joint, "angle_deg"), 6, 1).text,
                   figure(json_number_in(joint, "error_deg"), 7, 2).text, figure(load, 4, 0).text,
                   figure(json_number_in(joint, "temperature_c"), 2, 0).text);
    }
}

void meter_events(const struct feed *feed, struct area area)
{
    area = paint_box(area, "Events");
    int row = 0;
    for (const struct event *event = feed->events; event < feed->events + EVENTS && *event->text;
         event++) {
        int column = paint_text(area, row, 0, INK_FAINT, "%s ", event->clock);
        row =
            paint_paragraph(area, row, column, event->alarming ? INK_BAD : INK_PLAIN, event->text);
    }
}

void meter_trials(const struct feed *feed, struct area area)
{
    static const char *const texts[] = {"profile", "strategy", "verdict"};
    static const char *const figures[] = {"duration_s", "peak_wave_mm", "residual_wave_mm",
                                          "spill_risk", "max_tilt_deg", "rms_tilt_error_deg"};
    enum { NAME_WIDTH = 20, TRIAL_WIDTH = 11, TEXTS = COUNT_OF(texts) };
    area = paint_box(area, "Last trials, newest first");
    size_t count = json_array_size(feed->trials);
    if (count == 0)
        paint_text(area, 0, 1, INK_FAINT, "None yet. Press r to run one.");
    for (int row = 0; count > 0 && row < TEXTS + (int)COUNT_OF(figures); row++) {
        const char *key = row < TEXTS ? texts[row] : figures[row - TEXTS];
        paint_text(area, row, 1, INK_FAINT, "%s", key);
        for (size_t i = 0; i < count && NAME_WIDTH + TRIAL_WIDTH * ((int)i + 1) <= area.columns;
             i++) {
            const json_t *trial = json_array_get(feed->trials, count - 1 - i);
            enum ink ink = row != TEXTS - 1              ? INK_PLAIN
                           : *json_text(trial, "reason") ? INK_BAD
                                                         : INK_GOOD;
            struct number_text number = figure(json_number_in(trial, key), 0, 3);
            paint_text(area, row, NAME_WIDTH + TRIAL_WIDTH * (int)i, ink, "%*.*s", TRIAL_WIDTH,
                       TRIAL_WIDTH - 1, row < TEXTS ? json_text(trial, key) : number.text);
        }
    }
}
