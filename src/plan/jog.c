#include "plan/jog.h"

#include "model/inverse.h"
#include "motion/trajectory.h"

#define LEAD_MOST 0.101    /* of the aim over the cup, so that a held key leaves little to go, m */
#define LEAST_TIME 0.9     /* s */
#define TOP_SPEED 0.12     /* mean, m/s */
#define LIMIT_SHARE 0.5    /* of the joints' limits */
#define LEAST_HORIZON 0.12 /* s */
#define STEP 0.02          /* the longest that steering takes, s */
#define RANGE_MARGIN 0.01  /* rad */
enum { TRIES = 3 };

bool jog_begin(struct jog *jog, const struct carrier *carrier, const struct joint_state *from)
{
    struct robot_frames frames;
    struct vec3 bob = carrier_bob(carrier, from, &frames).position;
    *jog = (struct jog){.steering = steering_at_rest(4 * carrier->payload->cup.height, bob),
                        .aim = bob,
                        .joints = joints_at_rest(from->angle)};
    return robot_solve(&carrier->rig->robot, bob, VEC3_UP, carrier_depth(carrier),
                       jog->joints.angle) == REACH_OK;
}

static enum reach step(struct jog *jog, const struct carrier *carrier, double dt,
                       struct robot_frames *frames)
{
    const struct aim aim = {{jog->aim}, greater(jog->left, LEAST_HORIZON)};
    steering_step(&jog->steering, &aim, &aim, dt);
    jog->left -= dt;
    struct cup_motion bob = steering_bob(&jog->steering);
    return robot_follow(&carrier->rig->robot, &bob, carrier_depth(carrier), dt, &jog->joints,
                        frames);
}

/* The horizon stops short of zero, so the last trace of motion takes a little longer to die. */
static bool is_over(const struct jog *jog)
{
    return jog->left < -2 * LEAST_HORIZON;
}

/* Whether a joint is near the end of its range, and going nearer. */
static bool nears_an_end(const struct robot *robot, const double from[MAX_JOINTS],
                         const double to[MAX_JOINTS])
{
    for (int j = 0; j < JOINTS; j++)
        if (to[j] < lesser(robot->links[j].lower + RANGE_MARGIN, from[j] - 1e-6) ||
            to[j] > greater(robot->links[j].upper - RANGE_MARGIN, from[j] + 1e-6))
            return true;
    return false;
}

/* The most of any joint limit that the rest of the jog uses; infinite if it goes out of bounds. */
static double try_out(struct jog jog, const struct carrier *carrier)
{
    const struct joint_limits *limits = &carrier->rig->robot.limits;
    const struct joint_state start = jog.joints;
    struct robot_frames frames;
    robot_place(&carrier->rig->robot, start.angle, &frames);
    double allowed = greater(carrier_trespass(carrier, &frames), 0) + 1e-4, use = 0;
    while (jog.left > 0) {
        struct joint_state before = jog.joints;
        if (step(&jog, carrier, STEP, &frames) != REACH_OK ||
            nears_an_end(&carrier->rig->robot, start.angle, jog.joints.angle) ||
            carrier_trespass(carrier, &frames) > allowed)
            return INFINITY;
        for (int j = 0; j < JOINTS; j++) {
            use = greater(use, fabs(jog.joints.speed[j]) / limits->speed[j]);
            use = greater(use, fabs(jog.joints.accel[j]) / limits->accel[j]);
            use =
                greater(use, fabs(jog.joints.accel[j] - before.accel[j]) / STEP / limits->jerk[j]);
        }
    }
    return use;
}

bool jog_further(struct jog *jog, const struct carrier *carrier, struct vec3 further)
{
    struct jog next = *jog;
    next.aim = vec3_add(jog->aim, further);
    double lead = vec3_length(vec3_sub(next.aim, steering_bob(&jog->steering).position));
    if (!(lead <= LEAD_MOST))
        return false;
    next.left = LEAST_TIME + lead / TOP_SPEED;
    for (int i = 0; i < TRIES; i++) {
        double use = try_out(next, carrier);
        if (use <= LIMIT_SHARE)
            *jog = next;
        if (use <= LIMIT_SHARE || isinf(use))
            return use <= LIMIT_SHARE;
        next.left *= 1.5;
    }
    return false;
}

bool jog_advance(struct jog *jog, const struct carrier *carrier, double dt)
{
    struct robot_frames frames;
    int steps = (int)ceil(dt / STEP);
    for (int i = 0; i < steps; i++)
        step(jog, carrier, dt / steps, &frames);
    return !is_over(jog);
}
