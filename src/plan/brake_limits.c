#include "plan/brake_limits.h"

#define CATCH_UP 20.0  /* frequency at which a lag is made up, rad/s */
#define SETTLE 60.0    /* rate at which the last of a speed dies away, 1/s */
#define STOP_SHARE 0.7 /* of the limits, for a stop that nothing hurries */
#define AT_REST 1e-4   /* rad/s, and rad off the target */

struct joint {
    double angle, speed, accel;
};

static struct joint joint_of(const struct joint_state *joints, int j)
{
    return (struct joint){joints->angle[j], joints->speed[j], joints->accel[j]};
}

static struct joint stepped(struct joint joint, double accel, double dt)
{
    return (struct joint){joint.angle + dt * (joint.speed + dt * (2 * joint.accel + accel) / 6),
                          joint.speed + dt * (joint.accel + accel) / 2, accel};
}

/* The most acceleration, after this step, from which the speed can still level off at `cap`. */
static double levelling(double speed, double accel, double cap, double jerk, double dt)
{
    double room = cap - speed - accel * dt / 2;
    return copysign(jerk * (sqrt(dt * dt / 4 + 2 * fabs(room) / jerk) - dt / 2), room);
}

/* How much further a joint goes if it turns round as hard as it can, rad. */
static double run_out(struct joint joint, double accel, double jerk)
{
    double rising = square(joint.accel) + 2 * jerk * joint.speed;
    if (rising < 0 || (joint.speed <= 0 && joint.accel <= 0))
        return 0;
    double time = (joint.accel + lesser(sqrt(rising), accel)) / jerk;
    joint = stepped((struct joint){0, joint.speed, joint.accel}, joint.accel - jerk * time, time);
    return joint.angle + square(greater(joint.speed, 0)) / (2 * accel);
}

/* No more upward acceleration than keeps the speed limit, and leaves room to stop. */
static double capped(const struct joint_limits *limits, int j, struct joint joint, double end,
                     double wanted, double dt)
{
    double jerk = limits->jerk[j], hardest = joint.accel - jerk * dt;
    wanted = lesser(wanted, levelling(joint.speed, joint.accel, limits->speed[j], jerk, dt));
    struct joint next = stepped(joint, wanted, dt);
    double needs = run_out(next, STOP_SHARE * limits->accel[j], STOP_SHARE * jerk);
    return needs > 0 && next.angle + needs > end ? hardest : wanted;
}

static double limited(const struct rig *rig, int j, struct joint joint, double wanted, double dt)
{
    const struct joint_limits *limits = &rig->robot.limits;
    const struct link *link = &rig->robot.links[j];
    double least = greater(joint.accel - limits->jerk[j] * dt, -limits->accel[j]);
    double most = lesser(joint.accel + limits->jerk[j] * dt, limits->accel[j]);
    struct joint mirrored = {-joint.angle, -joint.speed, -joint.accel};
    wanted = capped(limits, j, joint, link->upper, clamp(wanted, least, most), dt);
    wanted = -capped(limits, j, mirrored, -link->lower, -wanted, dt);
    return clamp(wanted, least, most);
}

static void store(const struct rig *rig, int j, struct joint joint, struct joint_state *joints)
{
    /* A joint that starts outside its range may stay there. */
    const struct link *link = &rig->robot.links[j];
    double was = joints->angle[j];
    joints->angle[j] = clamp(joint.angle, lesser(link->lower, was), greater(link->upper, was));
    joints->speed[j] = joint.speed;
    joints->accel[j] = joint.accel;
}

static bool is_still(const struct rig *rig, int j, struct joint joint, double dt)
{
    return fabs(joint.speed) < AT_REST && fabs(joint.accel) < 0.01 * rig->robot.limits.jerk[j] * dt;
}

bool limited_follow(const struct rig *rig, const struct joint_state *before,
                    const struct joint_state *after, double dt, struct joint_state *joints)
{
    bool caught_up = true;
    for (int j = 0; j < JOINTS; j++) {
        struct joint joint = joint_of(joints, j);
        struct joint lag = {joint.angle - before->angle[j], joint.speed - before->speed[j],
                            joint.accel - before->accel[j]};
        /* No faster than the limits can follow, or the catching up would swing. */
        double rate =
            lesser(CATCH_UP, cbrt(0.1 * rig->robot.limits.jerk[j] / (fabs(lag.angle) + 1e-9)));
        double wanted = after->accel[j] - rate * (2 * lag.speed + rate * lag.angle);
        lag = stepped(lag, limited(rig, j, joint, wanted, dt) - after->accel[j], dt);
        store(rig, j,
              (struct joint){after->angle[j] + lag.angle, after->speed[j] + lag.speed,
                             after->accel[j] + lag.accel},
              joints);
        caught_up = caught_up && fabs(lag.angle) < 10 * AT_REST && fabs(lag.speed) < 100 * AT_REST;
    }
    return caught_up;
}

bool limited_stop(const struct rig *rig, double dt, struct joint_state *joints)
{
    bool still = true;
    for (int j = 0; j < JOINTS; j++) {
        struct joint joint = joint_of(joints, j);
        double most = lesser(STOP_SHARE * rig->robot.limits.accel[j], SETTLE * fabs(joint.speed));
        double wanted =
            levelling(joint.speed, joint.accel, 0, STOP_SHARE * rig->robot.limits.jerk[j], dt);
        joint = stepped(joint, limited(rig, j, joint, clamp(wanted, -most, most), dt), dt);
        store(rig, j, joint, joints);
        still = still && is_still(rig, j, joint, dt);
    }
    return still;
}
