#include "daemon/daemon.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/files.h"

#define STOPPED_JOB_WAIT 3.0 /* for a job that was stopped to brake, settle and end, s */
#define GOALS_TRAIL 0.3      /* for the goals, which trail the reference, to come to rest, s */

static bool open_plant(struct daemon *daemon, enum plant_choice choice, struct error *error)
{
    const struct settings *settings = &daemon->settings;
    if (choice == CHOOSE_HARDWARE ||
        (choice == CHOOSE_AUTO && !hardware_absent(&settings->rig, &settings->devices))) {
        daemon->plant = hardware_open(&settings->rig, &settings->devices, &daemon->facts,
                                      &daemon->notes, error);
        return daemon->plant && facts_adopt(daemon, error);
    }
    notes_add(&daemon->notes, "%s, so nothing real moves.",
              choice == CHOOSE_SIM ? "The simulated plant was asked for"
                                   : "None of the rig's devices is plugged in");
    daemon->plant =
        sim_open(&(struct sim_start){.rig = &settings->rig,
                                     .payload = &settings->profile.payload,
                                     .settings = &settings->sim,
                                     .seed = daemon->seed,
                                     .angle = settings->sim.parked ? NULL : settings->rig.ready});
    return true;
}

static bool open_parts(struct daemon *daemon, const struct daemon_request *request,
                       struct error *error)
{
    struct settings *settings = &daemon->settings;
    if (!settings_load(settings, request->sources, error))
        return false;
    payload_replace(&daemon->payload, &settings->profile.payload);
    daemon->obstacles = settings->obstacles;
    daemon->acting = daemon->gains = settings->control.tracking.gains;
    if ((request->stream && !broadcast_open(&daemon->stream, request->stream, error)) ||
        !open_plant(daemon, request->plant, error))
        return false;
    struct control_setup setup;
    control_setup_init(&setup, &settings->rig, &daemon->payload, &settings->control);
    return loop_start(&daemon->loop, &setup, daemon->plant,
                      request->stream ? &daemon->stream.records : NULL, error);
}

struct daemon *daemon_open(const struct daemon_request *request, struct error *error)
{
    struct daemon *daemon = allocated(calloc(1, sizeof *daemon));
    daemon->stops = 1;
    daemon->seed = request->seed;
    daemon->trials = file_absolute(request->trials);
    daemon->recent = json_array();
    pthread_mutex_init(&daemon->lock, NULL);
    pthread_mutex_init(&daemon->following.lock, NULL);
    if (!open_parts(daemon, request, error)) {
        daemon_close(daemon);
        return NULL;
    }
    struct snapshot now = loop_view(&daemon->loop);
    for (int j = 0; j < daemon->settings.rig.robot.joint_count; j++)
        if (!now.record.sensors.joints[j].torque_on)
            return daemon;
    loop_command(&daemon->loop, (struct command){.kind = COMMAND_ENABLE});
    daemon_await_rest(daemon);
    return daemon;
}

void daemon_wind_down(struct daemon *daemon)
{
    pthread_mutex_lock(&daemon->lock);
    daemon->closing = true;
    pthread_mutex_unlock(&daemon->lock);
    bool was_moving = rig_state_moves(loop_view(&daemon->loop).record.control.state);
    daemon_stop(daemon, false);
    daemon_await_rest(daemon);
    if (was_moving)
        clock_sleep_until(clock_now() + GOALS_TRAIL);
}

void daemon_close(struct daemon *daemon)
{
    following_await_end(daemon);
    loop_end(&daemon->loop);
    if (daemon->plant)
        daemon->plant->ops->close(daemon->plant);
    broadcast_close(&daemon->stream);
    payload_release(&daemon->payload);
    settings_free(&daemon->settings);
    json_decref(daemon->recent);
    free(daemon->trials);
    free(daemon);
}

bool daemon_begin_job(struct daemon *daemon, const char *name, const void *owner, long stops,
                      struct error *error)
{
    stops = stops ? stops : atomic_load(&daemon->stops);
    HOLD_LOCK(&daemon->lock);
    for (double until = clock_now() + STOPPED_JOB_WAIT;
         daemon->job && daemon->cancel && clock_now() < until;) {
        pthread_mutex_unlock(&daemon->lock);
        clock_sleep_until(clock_now() + 0.01);
        pthread_mutex_lock(&daemon->lock);
    }
    if (daemon->job)
        return FAIL(error, STATUS_RIG_FAULT,
                    "the rig is busy with \"%s\". Wait for that to end, or run \"spillrig stop\".",
                    daemon->job);
    if (daemon->closing)
        return FAIL(error, STATUS_RIG_FAULT, "the daemon is shutting down. Start it again.");
    atomic_store(&daemon->cancel, false); /* before the count is read, so no stop slips between */
    if (atomic_load(&daemon->stops) != stops)
        return FAIL(error, STATUS_RIG_FAULT,
                    "the rig was told to stop, so nothing more has moved.");
    daemon->job = name;
    daemon->job_owner = owner;
    return true;
}

void daemon_end_job(struct daemon *daemon)
{
    HOLD_LOCK(&daemon->lock);
    daemon->job_owner = daemon->job = NULL;
}

void daemon_stop(struct daemon *daemon, bool at_once)
{
    /* In this order, a job is either refused at its start or stopped after it. */
    atomic_store(&daemon->cancel, true);
    atomic_store(at_once ? &daemon->loop.halt : &daemon->loop.stop, true);
}

void daemon_lose_client(struct daemon *daemon, const void *owner)
{
    HOLD_LOCK(&daemon->lock);
    if (daemon->job_owner == owner)
        daemon_stop(daemon, false);
}

struct snapshot daemon_await_rest(struct daemon *daemon)
{
    struct snapshot now = loop_next_view(&daemon->loop);
    while (rig_state_moves(now.record.control.state) || now.record.control.state == STATE_ENABLING)
        now = loop_next_view(&daemon->loop);
    return now;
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
