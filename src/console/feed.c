#include "console/feed.h"

#include <stdarg.h>
#include <time.h>

#include "base/clock.h"
#include "daemon/client.h"

#define FEED_PERIOD 0.05  /* s */
#define RETRY_PERIOD 0.25 /* s */
#define STALE_AFTER 1.0   /* s */

void feed_init(struct feed *feed, const char *socket)
{
    *feed = (struct feed){.socket = socket, .watch.fd = -1};
    for (int i = 0; i < PENDING_MAX; i++)
        feed->pending[i].channel.fd = -1;
    for (int trace = 0; trace < TRACES; trace++)
        for (int i = 0; i < HISTORY; i++)
            feed->traces[trace][i] = NAN;
}

void feed_close(struct feed *feed)
{
    client_close(&feed->watch);
    for (int i = 0; i < PENDING_MAX; i++)
        client_close(&feed->pending[i].channel);
    json_decref(feed->status);
    json_decref(feed->trials);
    json_decref(feed->series.request);
}

void feed_note(struct feed *feed, bool alarming, const char *format, ...)
{
    struct event event = {.alarming = alarming};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(event.text, sizeof event.text, format, arguments);
    va_end(arguments);
    text_make_printable(event.text);
    strftime(event.clock, sizeof event.clock, "%H:%M:%S",
             localtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    if (strcmp(event.text, feed->events[0].text) != 0)
        memmove(feed->events + 1, feed->events, (EVENTS - 1) * sizeof event);
    feed->events[0] = event;
    feed->unread = alarming;
}

/* Gives the time until it is next due, s. */
static double ask_for_status(struct feed *feed)
{
    double now = clock_now();
    double left = feed->asked_at + (feed->watch.fd < 0 ? RETRY_PERIOD : FEED_PERIOD) - now;
    if (feed->asked || left > 0)
        return feed->asked ? RETRY_PERIOD : left;
    feed->asked_at = now;
    if (feed->watch.fd >= 0 || client_open(&feed->watch, feed->socket, &feed->absence)) {
        channel_send(&feed->watch, json_pack("{s:s}", "command", "status"));
        feed->asked = true; /* a failure shows when the reply is read */
    }
    return RETRY_PERIOD;
}

bool feed_is_stale(const struct feed *feed)
{
    return feed->asked && clock_now() - feed->asked_at > STALE_AFTER;
}

void feed_send(struct feed *feed, json_t *request)
{
    /* With every place taken, the last is given up, so that a stop always goes out. */
    struct pending *pending = feed->pending;
    while (pending->channel.fd >= 0 && pending < feed->pending + PENDING_MAX - 1)
        pending++;
    client_close(&pending->channel);
    snprintf(pending->command, sizeof pending->command, "%s", json_text(request, "command"));
    struct error error;
    if (client_open(&pending->channel, feed->socket, &error))
        channel_send(&pending->channel, json_incref(request));
    else
        feed_note(feed, true, "%s", error.text);
    json_decref(request);
}

static void run_next(struct feed *feed)
{
    json_object_set_new(feed->series.request, "seed", json_integer(feed->series.done + 1));
    feed_send(feed, json_incref(feed->series.request));
}

void feed_run(struct feed *feed, json_t *request, int repeats)
{
    for (int i = 0; i < PENDING_MAX; i++)
        if (feed->pending[i].channel.fd >= 0 && strcmp(feed->pending[i].command, "run") == 0) {
            feed_note(feed, true, "A trial is running. Space stops it.");
            return;
        }
    json_object_set(request, "stops", json_object_get(feed->status, "stops"));
    json_decref(feed->series.request);
    feed->series = (struct series){json_incref(request), 0, repeats};
    run_next(feed);
}

static void take_verdict(struct feed *feed, const json_t *outcome)
{
    struct series *series = &feed->series;
    char number[32] = "";
    series->done++;
    if (series->count > 1)
        snprintf(number, sizeof number, " %d of %d", series->done, series->count);
    feed_note(feed, *json_text(outcome, "reason"), "%s%s: %s, risk %.2f. %s",
              json_text(outcome, "profile"), number, json_text(outcome, "verdict"),
              json_number_in(outcome, "spill_risk"), json_text(outcome, "reason"));
    if (series->done < series->count && client_verdict(outcome) == STATUS_PASS)
        run_next(feed);
}

static void extend_traces(struct feed *feed, const json_t *status)
{
    const double values[TRACES] = {
        [TRACE_WAVE] = json_number_in(status, "wave_mm"),
        [TRACE_TILT] = json_number_in(status, "tilt_deg"),
        [TRACE_REFERENCE] = hypot(json_number_at(status, "reference_lean_deg.0"),
                                  json_number_at(status, "reference_lean_deg.1")),
        [TRACE_ERROR] = json_number_in(status, "tilt_error_deg"),
    };
    for (int trace = 0; trace < TRACES; trace++) {
        memmove(feed->traces[trace], feed->traces[trace] + 1, (HISTORY - 1) * sizeof(double));
        feed->traces[trace][HISTORY - 1] = values[trace];
    }
}

static bool changed(const json_t *before, const json_t *after, const char *key)
{
    return !json_equal(json_object_get(before, key), json_object_get(after, key));
}

static void note_changes(struct feed *feed, const json_t *before, const json_t *status)
{
    const json_t *gains = json_object_get(status, "gains");
    if (!before)
        feed_note(feed, false, "connected");
    else if (changed(before, status, "state"))
        feed_note(feed, false, "%s", json_text(status, "state"));
    if (before && changed(before, status, "loaded"))
        feed_note(feed, false, "cup %s", json_flag(status, "loaded") ? "gripped" : "released");
    if (before && changed(before, status, "gains"))
        feed_note(feed, false, "kp %g, ki %g, kd %g", json_number_in(gains, "kp"),
                  json_number_in(gains, "ki"), json_number_in(gains, "kd"));
    if (*json_text(status, "fault") && changed(before, status, "fault_name"))
        feed_note(feed, true, "%s", json_text(status, "fault"));
    if (changed(before, status, "trials"))
        feed_send(feed, json_pack("{s:s}", "command", "trials"));
}

static void receive_status(struct feed *feed)
{
    json_t *status = client_reply(&feed->watch, &feed->absence);
    feed->asked = false;
    if (status) {
        extend_traces(feed, status);
        note_changes(feed, feed->status, status);
    } else {
        feed_note(feed, true, "lost the daemon");
        client_close(&feed->watch);
    }
    json_decref(feed->status);
    feed->status = status;
}

static void receive_answer(struct feed *feed, struct pending *pending)
{
    struct error error;
    json_auto_t *reply = client_reply(&pending->channel, &error);
    client_close(&pending->channel);
    if (!reply) {
        feed_note(feed, true, "%s: %s", pending->command, error.text);
    } else if (strcmp(pending->command, "trials") == 0) {
        json_decref(feed->trials);
        feed->trials = json_incref(json_object_get(reply, "trials"));
    } else if (strcmp(pending->command, "run") == 0) {
        take_verdict(feed, reply);
    }
}

bool feed_wait(struct feed *feed, struct pollfd others[2])
{
    const double patience = ask_for_status(feed);
    struct pollfd waits[3 + PENDING_MAX] = {others[0], others[1], {feed->watch.fd, POLLIN, 0}};
    for (int i = 0; i < PENDING_MAX; i++)
        waits[3 + i] = (struct pollfd){feed->pending[i].channel.fd, POLLIN, 0};
    const int ready = poll(waits, COUNT_OF(waits), (int)ceil(1000 * patience));
    memcpy(others, waits, 2 * sizeof *waits);
    for (int i = 0; i < PENDING_MAX; i++)
        if (waits[3 + i].revents)
            receive_answer(feed, &feed->pending[i]);
    if (waits[2].revents)
        receive_status(feed);
    return ready != 0;
}
