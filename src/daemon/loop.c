#include "daemon/loop.h"

#include <string.h>

#include "base/clock.h"
#include "log/signals.h"
#include "sim/sim.h"

#define LOG_BACKLOG 3.0  /* a disk this far behind ends the trial, s */
#define LOG_ROOM 6.0     /* which leaves room for braking and settling, s */
#define SIM_CATCH_UP 0.2 /* simulated time can wait this long for a late tick, s */
#define WAVE_MEMORY 0.25 /* s */
#define LOOK_AGAIN 0.002 /* s */

static bool configure(struct runner *runner, const struct control_setup *setup)
{
    if (rig_state_moves(runner->control.telemetry.state) || runner->phase != PHASE_IDLE)
        return false;
    if (runner->plant->kind == PLANT_SIM) {
        sim_refill(runner->plant, &setup->payload);
        sim_stage(runner->plant, &setup->rig.scene);
    }
    control_configure(&runner->control, setup);
    return true;
}

static bool begin_trial(struct loop *loop, const struct order *order)
{
    *order->start = loop->runner.control;
    if (!runner_begin(&loop->runner, order->trial))
        return false;
    loop->has_run_trial = true;
    loop->snapshot.peak_wave = 0;
    lateness_clear(&loop->lateness);
    atomic_store(&loop->trial_over, false);
    atomic_store(&loop->log_failed, false);
    return true;
}

static bool carry_out(struct loop *loop, struct order *order)
{
    return !(order->cancel && atomic_load(order->cancel)) &&
           (!order->setup || (order->configured = configure(&loop->runner, order->setup))) &&
           (!order->command || runner_command(&loop->runner, order->command)) &&
           (!order->trial || begin_trial(loop, order));
}

/* These need no lock and no turn in a queue, so nothing can hold them up. */
static void heed_flags(struct loop *loop)
{
    struct runner *runner = &loop->runner;
    if (atomic_exchange(&loop->halt, false))
        runner_command(runner, &(struct command){.kind = COMMAND_HALT});
    if (atomic_exchange(&loop->stop, false))
        runner_command(runner, &(struct command){.kind = COMMAND_STOP});
    size_t backlog = loop->trial_records.written - loop->trial_records.taken;
    bool log_fails = loop->log_failed || (double)backlog > LOG_BACKLOG * loop->rate;
    if (log_fails && runner->phase != PHASE_IDLE &&
        runner->control.telemetry.fault.cause == FAULT_NONE)
        runner_command(runner, &(struct command){.kind = COMMAND_FAULT, .cause = FAULT_LOG});
}

static void pass_on(struct ring *ring, const struct record *record)
{
    void *slot = ring_slot(ring);
    if (!slot)
        return;
    memcpy(slot, record,
           offsetof(struct record, sensors.imu) +
               record->sensors.imu_count * sizeof(struct imu_sample));
    ring_commit(ring);
}

static void publish(struct loop *loop)
{
    struct snapshot *snapshot = &loop->snapshot;
    const struct record *record = &snapshot->record;
    double wave = record_wave(record);
    snapshot->ticks++;
    snapshot->busy_jaws = loop->runner.control.jaws != JAWS_LEAVE;
    snapshot->recent_wave =
        greater(wave, snapshot->recent_wave * (1 - 1 / (WAVE_MEMORY * loop->rate)));
    for (int device = 0; device < DEVICES; device++)
        snapshot->bad_frames[device] += record->sensors.buses[device].bad_frames;
    if (record->phase >= PHASE_MOTION)
        snapshot->peak_wave = greater(snapshot->peak_wave, wave);
    if (record->phase != PHASE_IDLE && record->control.fault.cause == FAULT_NONE)
        snapshot->fault_origin = record->now - record->time;
    latest_put(&loop->view, snapshot);
    if (record->phase != PHASE_IDLE)
        pass_on(&loop->trial_records, record);
    if (record->last)
        atomic_store(&loop->trial_over, true);
    if (loop->stream)
        pass_on(loop->stream, record);
}

static void tick(struct loop *loop, struct pacer *pacer)
{
    struct runner *runner = &loop->runner;
    bool in_trial = runner->phase != PHASE_IDLE;
    double late = pacer_wait(pacer, in_trial || rig_state_moves(runner->control.telemetry.state));
    double woke = pacer_deadline(pacer) + late;
    bool simulated = runner->plant->kind == PLANT_SIM;
    if (!simulated || late > SIM_CATCH_UP)
        pacer_skip(pacer, late);

    struct order *order = atomic_exchange(&loop->order, NULL);
    if (order)
        order->accepted = carry_out(loop, order);
    heed_flags(loop);
    struct record *record = &loop->snapshot.record;
    runner_cycle(runner, simulated ? (double)pacer->tick * pacer->period : woke, record);
    record->late = (float)late;
    record->busy = (float)(clock_now() - woke);

    if (loop->snapshot.ticks == 0)
        loop->snapshot.fault_origin = record->now;
    loop->snapshot.overruns += record->late + record->busy > pacer->period;
    if (in_trial || !loop->has_run_trial)
        lateness_add(&loop->lateness, late);
    publish(loop);
    if (order)
        sem_post(&loop->order_done);
}

static void *control_thread(void *context)
{
    struct loop *loop = context;
    struct pacer pacer;
    loop->privileges = pacer_claim_privileges();
    pacer_init(&pacer, loop->rate);
    while (!atomic_load(&loop->quit))
        tick(loop, &pacer);
    return NULL;
}

bool loop_start(struct loop *loop, const struct control_setup *setup, struct plant *plant,
                struct ring *stream, struct error *error)
{
    loop->rate = setup->rig.rate;
    loop->stream = stream;
    runner_init(&loop->runner, setup, plant, false); /* the first reading tells if the jaws hold */
    sem_init(&loop->order_done, 0, 0);
    pthread_mutex_init(&loop->order_lock, NULL);
    pthread_mutex_init(&loop->view_lock, NULL);
    latest_init(&loop->view, sizeof loop->snapshot);
    ring_init(&loop->trial_records, sizeof(struct record), (size_t)(LOG_ROOM * loop->rate));
    loop->started = thread_start(&loop->thread, "control", control_thread, loop, error);
    return loop->started && loop_order(loop, (struct order){0});
}

void loop_end(struct loop *loop)
{
    atomic_store(&loop->quit, true);
    if (loop->started)
        pthread_join(loop->thread, NULL);
    latest_free(&loop->view);
    ring_free(&loop->trial_records);
    payload_release(&loop->payload);
}

bool loop_order(struct loop *loop, struct order order)
{
    HOLD_LOCK(&loop->order_lock);
    atomic_store(&loop->order, &order);
    while (sem_wait(&loop->order_done) != 0)
        continue;
    if (order.configured)
        payload_replace(&loop->payload, &order.setup->payload);
    return order.accepted;
}

bool loop_command(struct loop *loop, struct command command)
{
    return loop_order(loop, (struct order){.command = &command});
}

struct snapshot loop_view(struct loop *loop)
{
    HOLD_LOCK(&loop->view_lock);
    return *(const struct snapshot *)latest_get(&loop->view);
}

struct snapshot loop_next_view(struct loop *loop)
{
    struct snapshot now = loop_view(loop);
    for (long until = now.ticks + 2; now.ticks < until; now = loop_view(loop))
        clock_sleep_until(clock_now() + LOOK_AGAIN);
    return now;
}
