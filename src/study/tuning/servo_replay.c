#include "study/tuning/servo_replay.h"

#define STEP SERVO_LOG_STEP
#define DEAD_BAND 1.5     /* encoder steps within which a servo does not drive */
#define GEAR_LOSS 0.002   /* the teeth's damping over their stiffness, s */
#define BEARING_SLIP 0.05 /* the speed at which a bearing's friction is full, rad/s */
#define SETTLING 0.3      /* at the start, where the model's state is a guess, s */
/*
 * A servo with play can hunt chaotically, and then even a true model drifts from its log. So the
 * model's loop reads mostly the logged angle, which changes nothing where the two agree.
 */
#define LOGGED_SHARE 0.8

/* Speeds are those of half a step before the angles. */
struct state {
    double motor, motor_speed, shaft, shaft_speed;
    size_t tick; /* whose goal is in force */
};

/* The mean over the step centred on `time`, so that the fit sees a delay of any length. */
static double goal_around(const struct servo_log *log, int j, double time, size_t *tick)
{
    double goal = log->ticks[*tick].goal[j];
    for (; *tick + 1 < log->count && log->ticks[*tick + 1].now < time + STEP / 2; ++*tick) {
        const struct servo_tick *next = &log->ticks[*tick + 1];
        goal += (next->goal[j] - next[-1].goal[j]) * lesser((time - next->now) / STEP + 0.5, 1);
    }
    return goal;
}

static double with_payload(struct by_payload figure, const struct servo_model *model)
{
    return figure.stated + model->more_payload * figure.per_kg;
}

static double drive_of(const struct servo *servo, double error, double speed)
{
    /* Rounding of goal and angle blurs the edge of the dead band over a step each way. */
    double share = clamp((fabs(error) / servo->resolution - DEAD_BAND + 1) / 2, 0, 1);
    double back = servo->damping * speed;
    return clamp(share * servo->stiffness * error, back - servo->stall_torque,
                 back + servo->stall_torque);
}

/* A leapfrog step, with the stiff parts taken implicitly so that a light wrist stays stable. */
static void advance(struct state *state, const struct servo_model *model,
                    const struct shaft_step *at, double error)
{
    const struct servo *servo = &model->servo;
    double bearing = model->bearing_share * servo->friction;
    double drag = bearing / greater(fabs(state->shaft_speed), BEARING_SLIP);
    double inertia = greater(with_payload(at->inertia, model), 1e-6);
    double per_shaft = STEP / (inertia + STEP * drag);
    double per_motor = STEP / (servo->rotor_inertia + STEP / 2 * servo->damping);
    double shaft_speed =
        per_shaft * (inertia * state->shaft_speed / STEP - with_payload(at->load, model));
    double push = drive_of(servo, error, state->motor_speed) +
                  state->motor_speed * (servo->rotor_inertia / STEP - servo->damping / 2);

    double friction = servo->friction - bearing;
    double twist = state->motor - state->shaft +
                   GEAR_LOSS * (per_motor * dead_zone(push, friction) - shaft_speed);
    double teeth = dead_zone(twist, servo->backlash / 2) /
                   (1 / servo->gear_stiffness + GEAR_LOSS * (per_motor + per_shaft));
    state->motor_speed = per_motor * dead_zone(push - teeth, friction);
    state->shaft_speed = shaft_speed + per_shaft * teeth;
    state->motor += STEP * state->motor_speed;
    state->shaft += STEP * state->shaft_speed;
}

static struct state first_state(const struct shaft_step *at, const struct servo_model *model)
{
    const struct servo *servo = &model->servo;
    double load = with_payload(at->load, model);
    double side = clamp(load / (servo->friction + 1e-9), -1, 1) * servo->backlash / 2;
    return (struct state){at->angle + side + load / servo->gear_stiffness, at->speed, at->angle,
                          at->speed, 0};
}

void servo_replay(const struct servo_log *log, int joint, const struct servo_model *model,
                  double *miss)
{
    const struct shaft_step *shafts = log->shafts[joint];
    struct state state = first_state(shafts, model);
    double logged_share = log->upright >> joint & 1 ? LOGGED_SHARE : 0;
    size_t tick = 0;
    for (size_t step = 0; step < log->steps; step++) {
        double time = log->start + (double)step * STEP;
        double goal = goal_around(log, joint, time - model->servo.delay, &state.tick);
        double angle = state.shaft + logged_share * (shafts[step].angle - state.shaft);
        advance(&state, model, &shafts[step], goal - angle);
        bool counts = time > log->start + SETTLING && servo_log_moves(log, joint, step);
        for (; tick < log->count && !(log->ticks[tick].time[joint] > time + STEP); tick++) {
            double ahead = log->ticks[tick].time[joint] - (time + STEP);
            double told = state.shaft + ahead * state.shaft_speed;
            miss[tick] = counts && !isnan(told) ? told - log->ticks[tick].angle[joint] : 0;
        }
    }
    for (; tick < log->count; tick++)
        miss[tick] = 0;
}
