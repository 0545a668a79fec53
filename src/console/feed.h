/* What the console knows of the rig. It is kept up to date here, apart from any drawing. */
#pragma once

#include <poll.h>
#include <string.h>

#include "base/text.h"
#include "daemon/channel.h"

enum { HISTORY = 200, EVENTS = 32, PENDING_MAX = 8 };
enum trace { TRACE_WAVE, TRACE_TILT, TRACE_REFERENCE, TRACE_ERROR, TRACES };

struct event {
    char clock[12];
    char text[768];
    bool alarming;
};

struct feed {
    const char *socket;
    struct channel watch; /* asks for the status over and over */
    bool asked;
    double asked_at; /* s */
    struct pending {
        struct channel channel;
        char command[16];
    } pending[PENDING_MAX];
    struct series {
        json_t *request; /* of the last trial begun here, or NULL */
        int done, count;
    } series;

    json_t *status;                 /* NULL while no daemon answers */
    json_t *trials;                 /* the last outcomes, or NULL */
    struct error absence;           /* why no daemon answers */
    double traces[TRACES][HISTORY]; /* oldest first; mm or deg; NaN for none */
    struct event events[EVENTS];    /* newest first */
    bool unread;                    /* the newest is alarming, and no key has been pressed since */
};

void feed_init(struct feed *feed, const char *socket);

/* Closing a connection stops whatever it started. */
void feed_close(struct feed *feed);

/*
 * Asks for the status if that is due, connecting anew if need be. Then waits for an answer, or for
 * one of the caller's two descriptors. False if neither came.
 */
bool feed_wait(struct feed *feed, struct pollfd others[2]);

/* Sends a request, which it releases. The answer comes as an event. Never waits. */
void feed_send(struct feed *feed, json_t *request);

/* Keeps the request for a trial, and repeats it until one does not pass or anyone stops. */
void feed_run(struct feed *feed, json_t *request, int repeats);

__attribute__((format(printf, 3, 4))) void feed_note(struct feed *feed, bool alarming,
                                                     const char *format, ...);

/* Whether the daemon is connected but has not answered for a while. */
bool feed_is_stale(const struct feed *feed);
