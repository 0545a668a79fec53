#include "plan/brake.h"

#include "model/inverse.h"
#include "plan/brake_limits.h"

#define SHORTEST 0.3            /* s */
#define LONGEST 4.0             /* s */
#define EXACT_SHARE 0.98        /* of the joints' limits */
#define SOFT_SHARE 0.7          /* a soft arm rattles when it is driven hard */
#define MOST_TILT (50 * DEGREE) /* beyond which there is no liquid left to care for */
#define HANGING (10 * DEGREE)   /* an empty hand this near the felt gravity is on a dry run */
#define OVERTIME 1.0            /* for the joints to catch up with the path's end, s */
enum { TRIES = 10, LEAST_LIFT_SPANS = 4 };

/* What a path asks of the arm. */
struct demand {
    double use[BRAKE_ORDERS][BRAKE_SPANS]; /* as a share of what is allowed */
    double worst;
    double trespass; /* further over the table's clearance or the workspace than at the start, m */
    double overrun;  /* past a joint's range, rad */
    bool reachable;
};

static double share_of(const struct rig *rig)
{
    return rig->exact ? EXACT_SHARE : SOFT_SHARE;
}

/* Notes the use over span `k`. A joint that starts above its share gets time to come down. */
static void note_use(struct demand *demand, const struct rig *rig, const struct joint_state *from,
                     const struct joint_state *before, const struct joint_state *after, int k,
                     double span)
{
    const struct joint_limits *limits = &rig->limits;
    double share = share_of(rig), grace = greater(1 - k / 5.0, 0);
    double use[BRAKE_ORDERS] = {0};
    for (int j = 0; j < JOINTS; j++) {
        double speed = fabs(from->speed[j]) + square(from->accel[j]) / limits->jerk[j];
        speed = greater(share * limits->speed[j], lesser(speed, limits->speed[j]) * (grace > 0));
        double accel = share * limits->accel[j];
        accel += grace * greater(fabs(from->accel[j]) - accel, 0);
        /* The speed of the other joints comes from the cup's, which no shape of lean can help. */
        if (j >= JOINTS - 2)
            use[0] = greater(use[0], fabs(after->speed[j]) / speed);
        use[1] = greater(use[1], fabs(after->accel[j]) / accel);
        use[2] = greater(use[2], fabs(after->accel[j] - before->accel[j]) / span /
                                     (share * limits->jerk[j]));
        const struct link *link = &rig->arm.links[j];
        demand->overrun = greater(
            demand->overrun, greater(link->lower - after->angle[j], after->angle[j] - link->upper));
    }
    for (int order = 0; order < BRAKE_ORDERS; order++) {
        int node = order == 2 ? k : k + 1;
        if (node < BRAKE_SPANS)
            demand->use[order][node] = use[order];
        demand->worst = greater(demand->worst, use[order]);
    }
}

static struct demand try_out(const struct brake_path *path, const struct carrier *carrier,
                             const struct joint_state *from, double trespass)
{
    struct demand demand = {0};
    struct joint_state joints = *from;
    double span = path->duration / BRAKE_SPANS;
    for (int k = 0; k < BRAKE_SPANS; k++) {
        struct joint_state before = joints;
        struct arm_frames frames;
        struct cup_motion bob = brake_path_at(path, (k + 1) * span);
        if (arm_follow(&carrier->rig->arm, &bob, carrier_depth(carrier), span, &joints, &frames) ==
            REACH_TOO_FAR)
            return demand;
        note_use(&demand, carrier->rig, from, &before, &joints, k, span);
        demand.trespass = greater(demand.trespass, carrier_trespass(carrier, &frames) - trespass);
    }
    demand.reachable = true;
    return demand;
}

/* Less is better: staying in bounds comes first, then the limits, then a short time. */
static double cost_of(const struct demand *demand, const struct rig *rig, double duration)
{
    double excess = greater(demand->worst - 1, 0);
    double beyond = greater(demand->worst * share_of(rig) - 1, 0);
    return duration + 2 * excess + 8 * beyond + 50 * demand->overrun + 500 * demand->trespass;
}

/* Each derivative is weighed against the wrist's limit for it, and by its `emphasis`. */
static void weigh(struct brake_shape *shape, const struct joint_limits *limits,
                  double emphasis[BRAKE_ORDERS][BRAKE_SPANS])
{
    double span = shape->duration / BRAKE_SPANS;
    const int wrist = JOINTS - 1;
    double unit[BRAKE_ORDERS] = {limits->speed[wrist] * span, limits->accel[wrist] * square(span),
                                 limits->jerk[wrist] * span * square(span)};
    for (int order = 0; order < BRAKE_ORDERS; order++)
        for (int k = 0; k < BRAKE_SPANS; k++)
            shape->weight[order][k] = emphasis[order][k] / square(unit[order]);
}

/*
 * Lawson's method: weighing most what came nearest its limit turns least squares into least peak.
 * The duration then follows that peak, which falls with its cube.
 */
static void improve(struct brake_shape *shape, double emphasis[BRAKE_ORDERS][BRAKE_SPANS],
                    const struct demand *demand)
{
    if (!demand->reachable || demand->trespass > 0 || demand->overrun > 0)
        shape->lift_spans = (int)greater(shape->lift_spans * 2.0 / 3, LEAST_LIFT_SPANS);
    if (!demand->reachable) {
        shape->duration = greater(0.8 * shape->duration, SHORTEST);
        return;
    }
    for (int order = 0; order < BRAKE_ORDERS; order++)
        for (int k = 0; k < BRAKE_SPANS; k++)
            emphasis[order][k] *=
                greater(square(demand->use[order][k] / (demand->worst + 1e-9)), 0.6);
    shape->duration =
        clamp(shape->duration * cbrt(clamp(demand->worst, 0.3, 2)), SHORTEST, LONGEST);
}

/* The time in which a lean at the wrist's limit takes away a speed, s. */
static double first_guess(const struct rig *rig, const struct cup_motion *bob)
{
    double speed = vec3_length(vec3_add_scaled(bob->velocity, bob->accel, 0.2));
    double accel = share_of(rig) * rig->limits.accel[JOINTS - 1];
    return clamp(cbrt(64 * speed / (GRAVITY * accel)), SHORTEST, LONGEST);
}

/* A long stop on a stiff arm may lean on the liquid a little, if that has room to spare. */
static struct vec3 side_force(const struct carrier *carrier, const struct cup_motion *bob,
                              const struct brake_shape *shape)
{
    double freeboard = cup_freeboard(carrier->cup);
    double rise =
        carrier->rig->exact ? clamp(0.4 * freeboard - carrier->wave, 0, 0.15 * freeboard) : 0;
    double force = lesser(rise / carrier->cup->radius, 0.1) * GRAVITY;
    double need = clamp((shape->duration / shape->period - 1.6) / 0.4, 0, 1);
    struct vec3 way = vec3_across(vec3_add_scaled(bob->velocity, bob->accel, 0.2), VEC3_UP);
    return vec3_scale(way, -force * need / greater(vec3_length(way), 0.5));
}

static bool find_path(struct brake_path *best, const struct carrier *carrier,
                      const struct joint_state *from)
{
    struct arm_frames frames;
    struct cup_motion bob = carrier_bob(carrier, from, &frames);
    if (!(bob.axis.z > cos(MOST_TILT)) ||
        (!carrier->loaded && vec3_angle(bob.axis, specific_force(bob.accel)) > HANGING))
        return false;
    double trespass = carrier_trespass(carrier, &frames), least = INFINITY;
    struct brake_shape shape = {.duration = first_guess(carrier->rig, &bob),
                                .period = 2 * M_PI / liquid_frequency(carrier->liquid, 0),
                                .lift_spans = BRAKE_SPANS};
    double emphasis[BRAKE_ORDERS][BRAKE_SPANS];
    for (int order = 0; order < BRAKE_ORDERS; order++)
        for (int k = 0; k < BRAKE_SPANS; k++)
            emphasis[order][k] = 1;
    for (int i = 0; i < TRIES; i++) {
        struct brake_path path;
        shape.side = side_force(carrier, &bob, &shape);
        weigh(&shape, &carrier->rig->limits, emphasis);
        brake_path_init(&path, &bob, &shape);
        struct demand demand = try_out(&path, carrier, from, trespass);
        double cost = cost_of(&demand, carrier->rig, path.duration);
        if (demand.reachable && cost < least) {
            least = cost;
            *best = path;
        }
        improve(&shape, emphasis, &demand);
    }
    return least < INFINITY;
}

static bool is_at_rest(const struct joint_state *joints)
{
    for (int j = 0; j < JOINTS; j++)
        if (joints->speed[j] != 0 || joints->accel[j] != 0)
            return false;
    return true;
}

static void set_out(struct brake *brake, const struct carrier *carrier)
{
    brake->target = brake->joints;
    brake->time = 0;
    brake->on_path = find_path(&brake->path, carrier, &brake->joints);
}

void brake_begin(struct brake *brake, const struct carrier *carrier, const struct joint_state *from)
{
    brake->joints = *from;
    brake->on_path = brake->level_after = false;
    if (is_at_rest(from))
        return;
    set_out(brake, carrier);
    brake->level_after = carrier->loaded && !brake->on_path;
}

/* False once the path has nothing more to give. */
static bool follow_path(struct brake *brake, const struct carrier *carrier, double dt)
{
    struct joint_state before = brake->target;
    struct arm_frames frames;
    brake->time += dt;
    struct cup_motion bob = brake_path_at(&brake->path, brake->time);
    if (arm_follow(&carrier->rig->arm, &bob, carrier_depth(carrier), dt, &brake->target, &frames) ==
        REACH_TOO_FAR) {
        limited_stop(carrier->rig, dt, &brake->joints);
        return false;
    }
    bool caught_up = limited_follow(carrier->rig, &before, &brake->target, dt, &brake->joints);
    return brake->time < brake->path.duration + (caught_up ? 0 : OVERTIME);
}

static bool step(struct brake *brake, const struct carrier *carrier, double dt)
{
    if (brake->on_path) {
        brake->on_path = follow_path(brake, carrier, dt);
        return true;
    }
    if (!limited_stop(carrier->rig, dt, &brake->joints))
        return true;
    if (!brake->level_after)
        return false;
    brake->level_after = false;
    set_out(brake, carrier);
    return brake->on_path;
}

bool brake_advance(struct brake *brake, const struct carrier *carrier, double dt)
{
    int steps = (int)ceil(dt / LIMITED_STEP - 1e-6);
    for (int i = 0; i < steps; i++)
        if (!step(brake, carrier, dt / steps))
            return false;
    return true;
}
