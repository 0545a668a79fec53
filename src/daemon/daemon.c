#include "daemon/daemon.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/files.h"

#define STOPPED_JOB_WAIT 3.0 /* for a job that was stopped to brake, settle and end, s */
#define GOALS_TRAIL 0.3      /* for the goals, which trail the reference, to come to rest, s */

static struct plant *open_sim(struct daemon *daemon, enum plant_choice choice)
{
    const struct settings *settings = &daemon->settings;
    notes_add(&daemon->notes, "%s, so nothing real moves.",
              choice == CHOOSE_SIM ? "The simulated plant was asked for"
                                   : "None of the rig's devices is plugged in");
    return sim_open(
        &(struct sim_start){.rig = &settings->rig,
                            .payload = &settings->profile.payload,
                            .settings = &settings->sim,
                            .seed = daemon->seed,
                            .angle = settings->sim.parked ? NULL : settings->rig.ready});
}

static bool open_plant(struct daemon *daemon, enum plant_choice choice, struct error *error)
{
    struct settings *settings = &daemon->settings;
    if (choice == CHOOSE_SIM ||
        (choice == CHOOSE_AUTO && hardware_absent(&settings->rig, &settings->devices))) {
        daemon->plant = open_sim(daemon, choice);
        return true;
    }
    daemon->plant =
        hardware_open(&settings->rig, &settings->devices, &daemon->facts, &daemon->notes, error);
    return daemon->plant && facts_adopt(settings, &daemon->facts, &daemon->notes, error);
}

static void take_over_if_holding(struct daemon *daemon)
{
    struct snapshot now;
    loop_view(&daemon->loop, &now);
    for (int j = 0; j < daemon->settings.rig.robot.joint_count; j++)
        if (!now.record.sensors.joints[j].torque_on)
            return;
    loop_command(&daemon->loop, (struct command){.kind = COMMAND_ENABLE});
    daemon_await_rest(daemon, &now);
}

static bool open_parts(struct daemon *daemon, const struct daemon_request *request,
                       struct error *error)
{
    const struct settings *settings = &daemon->settings;
    if (request->stream)
        daemon->stream = broadcast_open(request->stream, error);
    if (request->stream && !daemon->stream)
        return false;
    if (!open_plant(daemon, request->plant, error))
        return false;
    struct control_setup setup;
    control_setup_init(&setup, &settings->rig, &daemon->payload, &settings->control);
    return loop_start(&daemon->loop, &setup, daemon->plant,
                      daemon->stream ? broadcast_ring(daemon->stream) : NULL, error);
}

struct daemon *daemon_open(const struct daemon_request *request, struct error *error)
{
    struct daemon *daemon = allocated(calloc(1, sizeof *daemon));
    struct settings *settings = &daemon->settings;
    if (!settings_load(settings, request->sources, error)) {
        free(daemon);
        return NULL;
    }
    daemon->stops = 1;
    daemon->seed = request->seed;
    daemon->trials = file_absolute(request->trials);
    payload_replace(&daemon->payload, &settings->profile.payload);
    daemon->obstacles = settings->obstacles;
    daemon->acting = daemon->gains = settings->control.tracking.gains;
    daemon->recent = json_array();
    pthread_mutex_init(&daemon->lock, NULL);
    pthread_mutex_init(&daemon->following.lock, NULL);
    if (!open_parts(daemon, request, error)) {
        daemon_close(daemon);
        return NULL;
    }
    take_over_if_holding(daemon);
    return daemon;
}

void daemon_wind_down(struct daemon *daemon)
{
    pthread_mutex_lock(&daemon->lock);
    daemon->closing = true;
    pthread_mutex_unlock(&daemon->lock);
    struct snapshot now;
    loop_view(&daemon->loop, &now);
    bool was_moving = rig_state_moves(now.record.control.state);
    daemon_stop(daemon, false);
    daemon_await_rest(daemon, &now);
    if (was_moving)
        clock_sleep_until(clock_now() + GOALS_TRAIL);
}

void daemon_close(struct daemon *daemon)
{
    following_await_end(daemon);
    loop_end(&daemon->loop);
    if (daemon->plant)
        daemon->plant->ops->close(daemon->plant);
    if (daemon->stream)
        broadcast_close(daemon->stream);
    payload_release(&daemon->loop.payload);
    payload_release(&daemon->payload);
    settings_free(&daemon->settings);
    json_decref(daemon->recent);
    free(daemon->trials);
    free(daemon);
}

/* With the lock held. `cancel` is cleared before the count is read, so no stop slips between. */
static bool may_begin(struct daemon *daemon, long stops, struct error *error)
{
    if (daemon->job)
        return FAIL(error, STATUS_RIG_FAULT,
                    "the rig is busy with \"%s\". Wait for that to end, or run \"spillrig stop\".",
                    daemon->job);
    if (daemon->closing)
        return FAIL(error, STATUS_RIG_FAULT, "the daemon is shutting down. Start it again.");
    atomic_store(&daemon->cancel, false);
    return atomic_load(&daemon->stops) == stops ||
           FAIL(error, STATUS_RIG_FAULT, "the rig was told to stop, so nothing more has moved.");
}

bool daemon_begin_job(struct daemon *daemon, const char *name, const void *owner, long stops,
                      struct error *error)
{
    stops = stops ? stops : atomic_load(&daemon->stops);
    double patience = clock_now() + STOPPED_JOB_WAIT;
    pthread_mutex_lock(&daemon->lock);
    while (daemon->job && atomic_load(&daemon->cancel) && clock_now() < patience) {
        pthread_mutex_unlock(&daemon->lock);
        clock_sleep_until(clock_now() + 0.01);
        pthread_mutex_lock(&daemon->lock);
    }
    bool begins = may_begin(daemon, stops, error);
    if (begins) {
        daemon->job = name;
        daemon->job_owner = owner;
    }
    pthread_mutex_unlock(&daemon->lock);
    return begins;
}

void daemon_end_job(struct daemon *daemon)
{
    pthread_mutex_lock(&daemon->lock);
    daemon->job = NULL;
    daemon->job_owner = NULL;
    pthread_mutex_unlock(&daemon->lock);
}

void daemon_stop(struct daemon *daemon, bool at_once)
{
    /* In this order, a job is either refused at its start or stopped after it. */
    atomic_store(&daemon->cancel, true);
    atomic_store(at_once ? &daemon->loop.halt : &daemon->loop.stop, true);
}

void daemon_lose_client(struct daemon *daemon, const void *owner)
{
    pthread_mutex_lock(&daemon->lock);
    if (daemon->job_owner == owner)
        daemon_stop(daemon, false);
    pthread_mutex_unlock(&daemon->lock);
}

void daemon_await_rest(struct daemon *daemon, struct snapshot *snapshot)
{
    const struct telemetry *control = &snapshot->record.control;
    do
        loop_next_view(&daemon->loop, snapshot);
    while (rig_state_moves(control->state) || control->state == STATE_ENABLING);
}

void daemon_settings(struct daemon *daemon, struct settings *settings)
{
    settings_copy(settings, &daemon->settings);
    pthread_mutex_lock(&daemon->lock);
    payload_replace(&settings->profile.payload, &daemon->payload);
    settings->obstacles = daemon->obstacles;
    settings->control.tracking.gains = daemon->gains;
    pthread_mutex_unlock(&daemon->lock);
    obstacles_build(&settings->obstacles, &settings->rig.scene);
    rig_hold(&settings->rig, &settings->profile.payload, true);
}
