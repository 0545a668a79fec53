#include "model/liquid.h"

#include "model/liquid_equations.h"

double liquid_frequency(const struct liquid_model *model, int shape)
{
    return sqrt(GRAVITY * model->stiffness[shape]);
}

void liquid_stepper_init(struct liquid_stepper *stepper, const struct liquid_model *model,
                         double dt, double pitch)
{
    stepper->dt = dt;
    for (int n = 0; n < SHAPES; n++)
        free_motion(pitch * liquid_frequency(model, n), model->damping, dt, &stepper->keep[n],
                    &stepper->flow_to_height[n], &stepper->height_to_flow[n]);
}

struct liquid liquid_at_rest(void)
{
    return (struct liquid){.axis = VEC3_UP, .across = {1, 0, 0}};
}

void liquid_settle(struct liquid *liquid, const struct liquid_model *model,
                   const struct liquid_drive *drive)
{
    *liquid = (struct liquid){.axis = liquid->axis, .across = liquid->across};
    for (int n = 0; n < SLOSH_MODES; n++)
        liquid->height[n] =
            pair_of(-model->share[n] / greater(drive->axial, FORCE_FLOOR) * duo_of(drive->side));
}

struct liquid_drive liquid_feel(struct liquid *liquid, const struct cup_motion *cup)
{
    /* The shortest turn from the last axis to this one has no twist in it. */
    struct vec3 z = cup->axis;
    double lean = vec3_dot(liquid->across, z) / greater(1 + vec3_dot(liquid->axis, z), 1e-9);
    struct vec3 x =
        vec3_across(vec3_add_scaled(liquid->across, vec3_add(liquid->axis, z), -lean), z);
    x = vec3_scale(x, 1.5 - 0.5 * vec3_dot(x, x)); /* holds its length at 1 against rounding */
    struct vec3 y = vec3_cross(z, x);
    liquid->axis = z;
    liquid->across = x;
    struct vec3 force = specific_force(cup->accel);
    return (struct liquid_drive){{vec3_dot(force, x), vec3_dot(force, y)},
                                 vec3_dot(force, z),
                                 {vec3_dot(cup->axis_rate, x), vec3_dot(cup->axis_rate, y)},
                                 {vec3_dot(cup->axis_accel, x), vec3_dot(cup->axis_accel, y)}};
}

struct liquid_wall liquid_advance(struct liquid *liquid, const struct liquid_model *model,
                                  const struct liquid_stepper *stepper,
                                  const struct liquid_drive *drive)
{
    const struct equations equations = {.set = STANDARD_SET,
                                        .model = model,
                                        .stir = model->stir,
                                        .trades = model->trades,
                                        .dt = stepper->dt,
                                        .keep = stepper->keep,
                                        .flow_to_height = stepper->flow_to_height,
                                        .height_to_flow = stepper->height_to_flow};
    struct surface middle;
    evolve(&equations, drive, liquid->height, liquid->flow, &middle);
    return (struct liquid_wall){middle.height[SHAPE_RING][0],
                                pair_of(slope_of(middle.height, model, drive)),
                                pair_of(middle.height[SHAPE_SADDLE])};
}

double liquid_step(struct liquid *liquid, const struct liquid_model *model,
                   const struct liquid_stepper *stepper, const struct liquid_drive *drive)
{
    struct liquid_wall wall = liquid_advance(liquid, model, stepper, drive);
    return liquid_crest(wall.ring, wall.slope, wall.saddle);
}

struct pair liquid_slope(const struct liquid *liquid, const struct liquid_model *model,
                         const struct liquid_drive *drive)
{
    duo height[SLOSH_MODES];
    for (int n = 0; n < SLOSH_MODES; n++)
        height[n] = duo_of(liquid->height[n]);
    return pair_of(slope_of(height, model, drive));
}

double liquid_envelope(const struct liquid *liquid, const struct liquid_model *model)
{
    double sum = 0;
    for (int n = 0; n < SHAPES; n++) {
        /* Each shape swings round an ellipse; this is its longer half axis. */
        duo e = duo_of(liquid->height[n]), p = duo_of(liquid->flow[n]);
        double to_height = model->stiffness[n] * (1 / GRAVITY);
        double a = dot(e, e), b = to_height * dot(p, p);
        sum += sqrt((a + b + sqrt(square(a - b) + 4 * to_height * square(dot(e, p)))) / 2);
    }
    return sum;
}

/*
 * In the saddle's own axes this is the maximum of s (x^2 - y^2) + u x + v y on the unit circle,
 * which is the minimum over m > 0 of s + m + u^2 / 4m + v^2 / 4(m + 2s). Any m gives an upper
 * bound.
 */
double liquid_crest(double ring, struct pair slope, struct pair saddle)
{
    const double tiny = 1e-30;
    const duo first = duo_of(slope), second = duo_of(saddle);
    double s = sqrt(dot(second, second)) + tiny;
    double whole = dot(first, first) / 4;
    double u2 =
        clamp((whole + dot(times(first, first), second) / (4 * s)) / 2, 0, whole) + 1e-12 * s * s;
    double v2 = greater(whole - u2, 0);
    double m = greater(sqrt(u2), sqrt(whole) - 2 * s);
    for (int newton = 0; newton < 2; newton++) {
        double near = 1 / m, far = 1 / (m + 2 * s);
        double x2 = u2 * near * near, y2 = v2 * far * far;
        m += (x2 + y2) * (sqrt(x2 + y2) - 1) / (x2 * near + y2 * far);
    }
    return ring + (s - tiny) + m + u2 / m + v2 / (m + 2 * s);
}
