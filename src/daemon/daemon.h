/* The running rig, as the threads that serve its clients share it. */
#pragma once

#include <netinet/in.h>

#include "base/text.h"
#include "daemon/loop.h"
#include "devices/hardware.h"
#include "settings/settings.h"

#define BROADCAST_DEFAULT "127.0.0.1:9870"

enum plant_choice { CHOOSE_AUTO, CHOOSE_HARDWARE, CHOOSE_SIM };
enum { RECENT_TRIALS = 6 };

struct daemon_request {
    const struct settings_sources *sources;
    enum plant_choice plant;
    uint64_t seed;
    const char *trials; /* folder */
    const char *stream; /* ADDRESS:PORT, or NULL */
};

/* Live targets. */
struct following {
    pthread_mutex_t lock; /* over the rest; held for the whole of a request */
    struct trial *trial;  /* the present or last one, until its thread is joined */
    pthread_t thread;
    double heard; /* when the last target came, s; 0 if none has */
    long stops;   /* the daemon's count when this stream of them began */
};

/* Every signal of every tick as one JSON datagram, for PlotJuggler's UDP server. */
struct broadcast {
    struct ring records;
    struct sockaddr_in to;
    pthread_t thread;
    atomic_bool running;
};

struct daemon {
    struct loop loop;
    struct plant *plant;
    struct broadcast stream;
    struct settings settings; /* as started, with the arm's own facts; never changed */
    const struct outside_controller *controller; /* a user's, for planned trials; or NULL */
    uint64_t seed;
    char *trials;
    struct arm_facts facts; /* all zero on a simulated plant */
    struct notes notes;     /* on the plant, for the user */

    struct following following;

    /* One job moves the arm at a time. */
    atomic_bool cancel;
    atomic_long stops;    /* counts clients' stops, from 1 */
    pthread_mutex_t lock; /* over all below */
    const char *job;      /* its command, or NULL */
    const void *job_owner;
    bool closing;
    char profile[NAME_SIZE];    /* of the present or last trial */
    struct obstacles obstacles; /* of the last trial, which are still there afterwards */
    struct payload payload;     /* the last that a trial named */
    struct pid_gains gains;     /* as last set by a client */
    struct pid_gains acting;    /* those, or the running trial's */
    json_t *recent;             /* outcomes, newest last */
    long trial_count;
};

/* Opens the plant and starts the loop. Takes over an arm that is found holding. NULL on failure. */
struct daemon *daemon_open(const struct daemon_request *request, struct error *error);

/* Refuses every new job, and brakes. */
void daemon_wind_down(struct daemon *daemon);

/* Leaves torque as it is. */
void daemon_close(struct daemon *daemon);

/* Refused if a client has asked for a stop since `stops` was counted; 0 stands for now. */
bool daemon_begin_job(struct daemon *daemon, const char *name, const void *owner, long stops,
                      struct error *error);
void daemon_end_job(struct daemon *daemon);

/* Cancels the job and brakes; or, if `at_once`, halts. Never waits. */
void daemon_stop(struct daemon *daemon, bool at_once);

/* Stops the job if it is that client's. */
void daemon_lose_client(struct daemon *daemon, const void *owner);

/* Waits while the arm moves or is being enabled, and gives the snapshot that it ends with. */
struct snapshot daemon_await_rest(struct daemon *daemon);

/* A copy of the settings that hold between trials: with the present cup and gains. Free it. */
void daemon_settings(struct daemon *daemon, struct settings *settings);

/* Returns once any trial of live targets is over and logged. */
void following_await_end(struct daemon *daemon);

/* `to` is ADDRESS:PORT with a numeric IPv4 address, or a port on loopback. Close it regardless. */
bool broadcast_open(struct broadcast *broadcast, const char *to, struct error *error);
void broadcast_close(struct broadcast *broadcast);

/* Changes the settings to agree with what the arm says of itself, and notes how. */
bool facts_adopt(struct daemon *daemon, struct error *error);

/* If the refusal names a joint whose range is the arm's own, adds that it is. */
void facts_explain(const struct daemon *daemon, struct error *error);

/*
 * False if the trial changes a setting of the running daemon. On a real rig those include the
 * guards and the mountings, and the guards take their slack from it, whatever the trial says of its
 * servos.
 */
bool keep_fixed_keys(const struct daemon *daemon, struct settings *trial, struct error *error);
