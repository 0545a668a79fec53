#include "study/pendulum/specimen.h"

#include <string.h>

#define SAME_INSTANT 1e-11 /* s: events this close are one, whatever rounding says */

enum { PLANE_RATE = 3 }; /* where a plane pendulum's state has its first angle's rate */

static struct instant instant_of(const struct specimen *specimen, double time, const double *state)
{
    struct instant instant = {
        specimen->experiment, time, state, {specimen->held[0], specimen->held[1]}};
    const struct push *sine = &specimen->experiment->pushes[PUSH_SINE];
    if (specimen->sine_acts)
        instant.torque[sine->link - 1] +=
            sine->amount * sin(2 * M_PI * sine->frequency * (time - sine->at));
    return instant;
}

static void slope(const void *context, double time, const double *state, double *rates)
{
    const struct specimen *specimen = context;
    struct instant instant = instant_of(specimen, time, state);
    specimen->mechanics->slope(&instant, rates);
}

static struct observation observe(const struct specimen *specimen, double time, const double *state)
{
    struct instant instant = instant_of(specimen, time, state);
    struct observation seen = {.torque = {instant.torque[0], instant.torque[1]}};
    specimen->mechanics->observe(&instant, &seen);
    seen.energy = seen.kinetic + seen.potential;
    seen.drift = seen.energy - specimen->first_energy - state[STATE_WORK];
    return seen;
}

/* Whether `when` has come. If not, the next event is no later than it. */
static bool is_due(struct specimen *specimen, double when)
{
    if (when <= specimen->integrator.time + SAME_INSTANT)
        return true;
    specimen->next_event = lesser(specimen->next_event, when);
    return false;
}

static bool acts(struct specimen *specimen, const struct push *push)
{
    return push->on && is_due(specimen, push->at) && !is_due(specimen, push->until);
}

/* The slope is linear in the torque, so an impulse changes the state by its share of the slope. */
static void knock(struct specimen *specimen, const struct push *impulse)
{
    double *state = specimen->integrator.state, time = specimen->integrator.time;
    double without[ODE_SIZE_MAX], with[ODE_SIZE_MAX],
        before = observe(specimen, time, state).energy;
    struct instant instant = {specimen->experiment, time, state, {0}};
    specimen->mechanics->slope(&instant, without);
    instant.torque[impulse->link - 1] = impulse->amount;
    specimen->mechanics->slope(&instant, with);
    for (int i = STATE_WORK + 1; i < specimen->mechanics->size; i++)
        state[i] += with[i] - without[i];
    state[STATE_WORK] += observe(specimen, time, state).energy - before;
    specimen->knocked = true;
}

static void tick_pid(struct specimen *specimen)
{
    const struct hold *hold = &specimen->experiment->hold;
    struct observation seen =
        observe(specimen, specimen->integrator.time, specimen->integrator.state);
    for (int i = 0; i < hold->angle_count; i++) {
        double error = hold->angle[i] - seen.angle[i];
        if (isnan(error))
            continue;
        if (specimen->mechanics == &spherical_mechanics) /* whose angles wrap */
            error = remainder(error, 2 * M_PI);
        if (specimen->ticks == 0)
            specimen->pid[i].error = error;
        specimen->command[i] = pid_update(&specimen->pid[i], &hold->gains, error, 1 / hold->rate);
    }
    specimen->ticks++;
}

/* Applies what is due now, and finds when the next thing is. */
static void take_events(struct specimen *specimen)
{
    const struct experiment *experiment = specimen->experiment;
    const struct push *pushes = experiment->pushes, *noise = &pushes[PUSH_NOISE];
    specimen->next_event = INFINITY;
    if (pushes[PUSH_IMPULSE].on && !specimen->knocked && is_due(specimen, pushes[PUSH_IMPULSE].at))
        knock(specimen, &pushes[PUSH_IMPULSE]);
    while (experiment->hold.on && is_due(specimen, (double)specimen->ticks / experiment->hold.rate))
        tick_pid(specimen);
    memcpy(specimen->held, specimen->command, sizeof specimen->held);
    for (int kind = PUSH_TORQUE; kind <= PUSH_STEP; kind++)
        if (acts(specimen, &pushes[kind]))
            specimen->held[pushes[kind].link - 1] += pushes[kind].amount;
    if (acts(specimen, noise)) {
        for (; is_due(specimen, noise->at + (double)specimen->draws / noise->frequency);
             specimen->draws++)
            specimen->noise = noise->amount * random_normal(&specimen->random);
        specimen->held[noise->link - 1] += specimen->noise;
    }
    specimen->sine_acts = acts(specimen, &pushes[PUSH_SINE]);
    is_due(specimen, experiment->pivot.time); /* its jerk jumps there */
    integrator_start(&specimen->integrator, specimen->integrator.time, specimen->integrator.state);
}

void specimen_begin(struct specimen *specimen, const struct experiment *experiment,
                    enum specimen_role role, uint64_t seed)
{
    const struct mechanics *mechanics = role == SPECIMEN_LINEAR ? &linear_mechanics
                                        : experiment->model == MODEL_SPHERICAL
                                            ? &spherical_mechanics
                                            : &plane_mechanics;
    struct ode ode = {mechanics->size,      slope, specimen, experiment->method, experiment->step,
                      experiment->tolerance};
    if (role == SPECIMEN_LINEAR) { /* a yardstick, so it does not share the integrator's error */
        ode.method = ODE_DORMAND_PRINCE;
        ode.tolerance = 1e-13;
    }
    *specimen =
        (struct specimen){experiment, mechanics, {.ode = ode}, .random = random_seeded(seed, 0)};
    mechanics->begin(experiment, role == SPECIMEN_TWIN ? experiment->twin : 0,
                     specimen->integrator.state);
    specimen->first_energy = observe(specimen, 0, specimen->integrator.state).energy;
    take_events(specimen);
}

/* Finds by bisection where the rate, `before` at the last step's start, left or crossed zero. */
static void note_turn(struct specimen *specimen, double before)
{
    const struct integrator *integrator = &specimen->integrator;
    double after = integrator->state[PLANE_RATE];
    if (after == 0 || before * after > 0 || specimen->turn_sign * after < 0)
        return;
    double low = integrator->began, high = integrator->time, state[ODE_SIZE_MAX];
    for (int i = 0; i < 50; i++) {
        integrator_at(integrator, (low + high) / 2, state);
        *(state[PLANE_RATE] * after > 0 ? &high : &low) = (low + high) / 2;
    }
    specimen->turn_sign = copysign(1, after);
    specimen->first_turn = specimen->turns++ ? specimen->first_turn : low;
    specimen->last_turn = low;
}

static bool advance(struct specimen *specimen, struct error *error)
{
    struct integrator *integrator = &specimen->integrator;
    double rate = integrator->state[PLANE_RATE];
    if (!integrator_step(integrator, lesser(specimen->next_event, specimen->experiment->duration)))
        return FAIL(error, STATUS_FAIL,
                    "The motion blew up at %.4g s. Try a smaller step, the "
                    "adaptive integrator, or lower gains.",
                    integrator->time);
    if (integrator->steps > EXPERIMENT_STEPS_MAX + 1)
        return FAIL(error, STATUS_FAIL,
                    "The first %.4g s took the limit of %d steps. Try a looser "
                    "tolerance, or gentler torques and gains.",
                    integrator->time, EXPERIMENT_STEPS_MAX);
    if (specimen->mechanics->tidy)
        specimen->mechanics->tidy(integrator->state);
    if (specimen->experiment->model == MODEL_SIMPLE)
        note_turn(specimen, rate);
    return true;
}

bool specimen_observe(struct specimen *specimen, double time, struct observation *seen,
                      struct error *error)
{
    struct integrator *integrator = &specimen->integrator;
    for (;;) {
        if (integrator->time >= specimen->next_event && time + SAME_INSTANT >= integrator->time)
            take_events(specimen);
        if (integrator->time >= time)
            break;
        if (!advance(specimen, error))
            return false;
    }
    double state[ODE_SIZE_MAX];
    integrator_at(integrator, greater(time, integrator->began), state);
    *seen = observe(specimen, time, state);
    return true;
}

double specimen_period(const struct specimen *specimen)
{
    return specimen->turns > 1
               ? (specimen->last_turn - specimen->first_turn) / (specimen->turns - 1)
               : NAN;
}
