#include "plan/brake.h"

#include "plan/brake_fit.h"
#include "plan/brake_limits.h"

#define LONGEST 4.0             /* s */
#define LONGER 1.15             /* the next try, if a curve is flawed */
#define CALM 0.12               /* the spill risk of a curve that is not */
#define MOST_TILT (60 * DEGREE) /* beyond which there is no liquid left to care for */
#define HANGING (10 * DEGREE)   /* an empty hand this near the felt gravity is on a dry run */
#define OVERTIME 1.0            /* for the joints to catch up with the curve's end, s */
enum { DURATIONS = 4, STEPS = 8 };

/*
 * A lean at the wrist's limit takes away a speed that grows with the cube of the time. That speed
 * includes what the cup will still gain as it leans back. The factors are from trials.
 */
static double first_guess(const struct rig *rig, const struct joint_state *from,
                          const struct cup_motion *bob)
{
    struct vec3 lean = vec3_scale(vec3_across(bob->axis, VEC3_UP), GRAVITY);
    double speed = vec3_length(
        vec3_add_scaled(vec3_add_scaled(bob->velocity, lean, 0.2), bob->axis_rate, GRAVITY * 0.02));
    double time =
        cbrt((rig->exact ? 50 : 80) * speed / (GRAVITY * rig->robot.limits.accel[JOINTS - 1]));
    for (int j = 0; j < JOINTS; j++)
        time = greater(time, 1.5 * fabs(from->speed[j]) / rig->robot.limits.accel[j] +
                                 2 * fabs(from->accel[j]) / rig->robot.limits.jerk[j]);
    return clamp(time, rig->exact ? 0.35 : 0.45, LONGEST);
}

static bool find_curve(struct brake_curve *best, const struct carrier *carrier,
                       const struct joint_state *from)
{
    struct robot_frames frames;
    struct cup_motion bob = carrier_bob(carrier, from, &frames);
    if (!(bob.axis.z > cos(MOST_TILT)) ||
        (!carrier->loaded && vec3_angle(bob.axis, specific_force(bob.accel)) > HANGING))
        return false;
    double allowed = CALM * cup_freeboard(&carrier->payload->cup), least = INFINITY;
    struct brake_curve curve;
    brake_curve_init(&curve, from, first_guess(carrier->rig, from, &bob));
    for (int i = 0; i < DURATIONS; i++) {
        struct brake_flaws flaws = brake_fit(&curve, carrier, from, STEPS);
        if (flaws.cost < least) {
            least = flaws.cost;
            *best = curve;
        }
        if (flaws.wave < allowed && flaws.use < 1.02 && flaws.trespass <= 0)
            break;
        curve.duration *= LONGER;
        brake_curve_attach(&curve, from);
    }
    return least < INFINITY;
}

void brake_begin(struct brake *brake, const struct carrier *carrier, const struct joint_state *from)
{
    brake->target = brake->joints = *from;
    brake->time = 0;
    brake->on_curve = !joints_are_at_rest(from) && find_curve(&brake->curve, carrier, from);
}

static bool step(struct brake *brake, const struct rig *rig, double dt)
{
    if (!brake->on_curve)
        return !limited_stop(rig, dt, &brake->joints);
    struct joint_state before = brake->target;
    brake->time += dt;
    brake->target = brake_curve_at(&brake->curve, brake->time);
    bool caught_up = limited_follow(rig, &before, &brake->target, dt, &brake->joints);
    brake->on_curve = brake->time < brake->curve.duration + (caught_up ? 0 : OVERTIME);
    return true;
}

bool brake_advance(struct brake *brake, const struct carrier *carrier, double dt)
{
    int steps = (int)ceil(dt / LIMITED_STEP - 1e-6);
    for (int i = 0; i < steps; i++)
        if (!step(brake, carrier->rig, dt / steps))
            return false;
    return true;
}
