#include "control/controller.h"

#include <string.h>

/* These are tuned for the least wave over drawn SO-101s. The gives are shares of the stiffness. */
#define MOVING_GIVE 0.42       /* of any joint that is damped */
#define UPRIGHT_GIVE 0.92      /* of an upright joint with play, while the arm moves */
#define UPRIGHT_REST_GIVE 0.75 /* and at rest */
#define DAMPING_RATIO 0.55     /* added in motion; from 0.7 on it excites the gears' ring */
#define UPRIGHT_RATIO 0.4      /* less for an upright joint, whose shaft may be loose in its play */
#define CLOSING_LOAD 0.04      /* of its stall torque, and */
#define BRISK 1.4              /* speed in rad/s: under both it gets less again, down to none */
#define RATE_FILTER 0.009      /* keeps the encoder's steps out of that, s */
#define STIRRING 20.0          /* rate at which the gains for motion come in, 1/s */
#define SETTLING 3.0           /* and those for rest, 1/s */

#define PROMPT 0.015 /* delay of the goals from which all those fade, to none at twice this, s */
#define FEEDBACK_MOST 0.14 /* that they add to a goal, rad */
#define ERROR_RATE 0.3     /* a reading that strays faster is an outlier, rad/s */
#define CATCHING_UP 0.03   /* at which such a reading comes to be believed, rad/s */
#define SAG_MOST 0.35      /* rad */
#define UNWINDING 5.0      /* rate at which a moving upright joint forgets its sag, 1/s */
#define TILT_LEFT 0.002    /* at rest, where a sticky wrist would only hunt about it, rad */
#define NEAREST 0.05       /* that a joint counts as lying to the cup, m */
#define TURN_MOST 5.0      /* of a joint for each radian of tilt, where the joints line up */

void tilt_for_miss(const struct robot_frames *frames, struct vec3 miss, double tilt[TILT_AXES])
{
    tilt[0] = -vec3_dot(frames->cup.rotation.y, miss);
    tilt[1] = vec3_dot(frames->cup.rotation.x, miss);
}

/*
 * The weighted least-norm solution through the Jacobian. A joint's weight falls with the sixth
 * power of its distance from the cup, so those that would carry the cup furthest turn least.
 */
void joints_for_tilt(const struct robot_frames *frames, const double tilt[TILT_AXES],
                     double turn[MAX_JOINTS])
{
    double x[MAX_JOINTS], y[MAX_JOINTS], weight[MAX_JOINTS], xx = 0, xy = 0, yy = 0;
    for (int j = 0; j < frames->joint_count; j++) {
        struct vec3 lever = vec3_sub(frames->cup.position, frames->links[j].position);
        double reach = vec3_dot(lever, lever) + square(NEAREST);
        weight[j] = 1 / (reach * reach * reach);
        x[j] = vec3_dot(frames->links[j].rotation.z, frames->cup.rotation.x);
        y[j] = vec3_dot(frames->links[j].rotation.z, frames->cup.rotation.y);
        xx += weight[j] * x[j] * x[j];
        xy += weight[j] * x[j] * y[j];
        yy += weight[j] * y[j] * y[j];
    }
    double scale = 1 / greater(xx * yy - xy * xy, 1e-12 * square(xx + yy) + 1e-30);
    double about_x = scale * (yy * tilt[0] - xy * tilt[1]);
    double about_y = scale * (xx * tilt[1] - xy * tilt[0]);
    double most = TURN_MOST * (fabs(tilt[0]) + fabs(tilt[1]));
    for (int j = 0; j < frames->joint_count; j++)
        turn[j] = clamp(weight[j] * (x[j] * about_x + y[j] * about_y), -most, most);
}

/*
 * A joint's own spring rings near the liquid's frequency. While the arm moves, a negative gain
 * softens it and the rate damps it, and the feed-forward does the driving. That takes a servo that
 * is known in full, with its D term. An upright joint gives in any case: gravity leaves its gear
 * open, so its own loop would throw the motor across the play at every error.
 */
struct pid_gains joint_gains(const struct joint_loop *loop, int joint)
{
    const struct servo *servo = &loop->rig->robot.servos[joint];
    double prompt = clamp(2 - (servo->delay + 0.5 / loop->rig->rate) / PROMPT, 0, 1);
    double damped = servo->derivative > 0 ? prompt * loop->motion : 0;
    double give = MOVING_GIVE * damped, ratio = DAMPING_RATIO;
    if (servo->backlash > 0 && robot_joint_is_upright(loop->frames, joint)) {
        give = prompt * (UPRIGHT_REST_GIVE + (UPRIGHT_GIVE - UPRIGHT_REST_GIVE) * loop->motion);
        give = isnan(loop->settings->give) ? give : loop->settings->give;
        double closed = fabs(loop->load) / (CLOSING_LOAD * servo->stall_torque);
        ratio = UPRIGHT_RATIO * lesser(closed + square(loop->speed / BRISK), 1);
    }
    double inertia = loop->inertia->at[joint][joint] + servo->rotor_inertia;
    return (struct pid_gains){.kp = -give,
                              .ki = loop->settings->sag_gain * (1 - give),
                              .kd = 2 * ratio * damped * sqrt(inertia / servo->stiffness),
                              .filter = RATE_FILTER,
                              .limit = FEEDBACK_MOST};
}

static void aim_cup(struct controller_state *state, const struct controller_input *input)
{
    if (input->frozen || input->trusted != robot_all_joints(&input->rig->robot))
        return;
    double error[TILT_AXES], tilt[TILT_AXES];
    tilt_for_miss(&input->feedforward->frames, vec3_sub(input->axis, input->estimate->cup.axis),
                  error);
    for (int i = 0; i < TILT_AXES; i++) {
        if (!input->rig->exact && !input->moving)
            error[i] = dead_zone(error[i], TILT_LEFT);
        tilt[i] = pid_update(&state->tilt[i], &input->settings->gains, error[i],
                             input->feedforward->period);
    }
    joints_for_tilt(&input->feedforward->frames, tilt, state->aim);
}

/* An error that friction or play can hold is not integrated, or the joint would hunt. */
static void correct_joint(struct controller_state *state, const struct controller_input *input,
                          int j)
{
    const struct feedforward *feedforward = input->feedforward;
    const double dt = feedforward->period;
    const struct servo *servo = &input->rig->robot.servos[j];
    struct pid_gains gains = joint_gains(
        &(struct joint_loop){input->rig, input->settings, &feedforward->frames,
                             &feedforward->inertia, state->motion,
                             feedforward_past(feedforward, (int)feedforward->lag)->load[j],
                             input->estimate->joints.speed[j]},
        j);
    struct pid *pid = &state->joints[j];
    double error = pid->error; /* with no sound reading, the give stays and the damping dies away */
    if (input->trusted >> j & 1) {
        const double change = input->angle[j] + state->aim[j] - input->read[j] - error;
        /* Give multiplies a reading's error, so an outlier is crept up to. That is no motion. */
        if (fabs(change) > ERROR_RATE * dt + servo->resolution)
            error = pid->error += clamp(change, -CATCHING_UP * dt, CATCHING_UP * dt);
        else
            error += change;
        double sag = gains.ki * dt * dead_zone(error, servo->resolution + servo->backlash);
        /* An upright joint bears no weight: it wound up on friction, and give multiplies that. */
        if (robot_joint_is_upright(&feedforward->frames, j))
            sag -= dead_zone(state->sag[j], 1e-12) * UNWINDING * state->motion * dt;
        double most = greater(SAG_MOST, fabs(state->sag[j]));
        state->sag[j] = clamp(state->sag[j] + (input->frozen ? 0 : sag), -most, most);
    }
    gains.ki = 0;
    state->feedback[j] = pid_update(pid, &gains, error, dt);
}

static void hold_joints(struct controller_state *state, const struct controller_input *input,
                        double goal[MAX_JOINTS])
{
    double change = input->feedforward->period * (input->moving ? STIRRING : -SETTLING);
    state->motion = clamp(state->motion + change, 0, 1);
    for (int j = 0; j < input->rig->robot.joint_count; j++) {
        if (!input->rig->exact)
            correct_joint(state, input, j);
        goal[j] += state->aim[j] + state->sag[j] + state->feedback[j];
    }
}

static void update_pid(struct controller_state *state, const struct controller_input *input,
                       double goal[MAX_JOINTS])
{
    aim_cup(state, input);
    hold_joints(state, input, goal);
}

const struct controller controllers[] = {
    {"pid", update_pid},
    {"none", hold_joints},
    {0},
};

int controller_find(const char *name)
{
    for (int row = 0; controllers[row].name; row++)
        if (strcmp(controllers[row].name, name) == 0)
            return row;
    return 0;
}

void controller_retune(struct controller_state *state, const struct pid_gains *gains)
{
    for (int i = 0; i < TILT_AXES; i++)
        pid_retune(&state->tilt[i], gains);
}
