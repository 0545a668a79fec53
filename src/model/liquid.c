#include "model/liquid.h"

/* Keeps the static part finite in free fall, far outside the model's range, m/s^2. */
#define FORCE_FLOOR (0.1 * GRAVITY)

static inline struct pair add_scaled(struct pair a, struct pair b, double factor)
{
    return (struct pair){a.x + factor * b.x, a.y + factor * b.y};
}

static inline struct pair scaled(struct pair a, double factor)
{
    return (struct pair){factor * a.x, factor * a.y};
}

static inline struct pair times(struct pair a, struct pair b)
{
    return (struct pair){a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}

static inline double dot(struct pair a, struct pair b)
{
    return a.x * b.x + a.y * b.y;
}

double liquid_frequency(const struct liquid_model *model, int shape)
{
    return sqrt(GRAVITY * model->stiffness[shape]);
}

void liquid_stepper_init(struct liquid_stepper *stepper, const struct liquid_model *model,
                         double dt, double pitch)
{
    stepper->dt = dt;
    for (int n = 0; n < SHAPES; n++) {
        double w = pitch * liquid_frequency(model, n);
        double fade = exp(-model->damping * w * dt);
        stepper->keep[n] = fade * cos(w * dt);
        stepper->flow_to_height[n] = fade * sin(w * dt) * w / GRAVITY;
        stepper->height_to_flow[n] = -fade * sin(w * dt) * GRAVITY / w;
    }
}

struct liquid liquid_at_rest(void)
{
    return (struct liquid){.axis = VEC3_UP, .across = {1, 0, 0}};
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

/* Adds to `sum` what `tilt` trades between the shapes of `state`. */
static inline void add_trade(struct pair sum[restrict SHAPES], const struct liquid_coupling *table,
                             struct pair tilt, const struct pair state[restrict SHAPES])
{
    struct pair by_ring = scaled(tilt, state[SHAPE_RING].x);
    struct pair by_saddle = times((struct pair){tilt.x, -tilt.y}, state[SHAPE_SADDLE]);
    struct pair to_ring = {0}, to_saddle = {0};
    for (int n = 0; n < SLOSH_MODES; n++) {
        to_ring = add_scaled(to_ring, state[n], table->to_ring[n]);
        to_saddle = add_scaled(to_saddle, state[n], table->to_saddle[n]);
        sum[n] = add_scaled(add_scaled(sum[n], by_ring, table->from_ring[n]), by_saddle,
                            table->from_saddle[n]);
    }
    sum[SHAPE_RING].x += dot(tilt, to_ring);
    sum[SHAPE_SADDLE] = add_scaled(sum[SHAPE_SADDLE], times(tilt, to_saddle), 1);
}

struct surface {
    struct pair height[SHAPES], flow[SHAPES];
};

/* `start` after `dt` of everything but free motion, at the rates that `at` gives. */
static inline void kick(struct surface *restrict out, const struct surface *start,
                        const struct surface *at, const struct pair push[SHAPES],
                        const struct liquid_model *model, const struct liquid_drive *drive,
                        double dt)
{
    for (int n = 0; n < SHAPES; n++) {
        out->height[n] = start->height[n];
        out->flow[n] = add_scaled(start->flow[n],
                                  add_scaled(push[n], at->height[n], GRAVITY - drive->axial), dt);
    }
    add_trade(out->height, &model->carry_height, scaled(drive->tilt_rate, dt), at->height);
    add_trade(out->flow, &model->carry_flow, scaled(drive->tilt_rate, dt), at->flow);
    add_trade(out->flow, &model->lever, scaled(drive->tilt_accel, dt), at->height);
}

static struct pair slope_of(const struct pair height[SHAPES], const struct liquid_model *model,
                            const struct liquid_drive *drive)
{
    struct pair slope =
        scaled(drive->side, -model->static_rest / greater(drive->axial, FORCE_FLOOR));
    for (int n = 0; n < SLOSH_MODES; n++)
        slope = add_scaled(slope, height[n], 1);
    return slope;
}

/* A midpoint kick from the drive, then the exact free motion: second order, and never unstable. */
struct liquid_wall liquid_advance(struct liquid *liquid, const struct liquid_model *model,
                                  const struct liquid_stepper *stepper,
                                  const struct liquid_drive *drive)
{
    struct pair push[SHAPES];
    for (int n = 0; n < SLOSH_MODES; n++)
        push[n] =
            scaled(add_scaled(drive->side, drive->tilt_accel, -model->depth[n]), -model->share[n]);
    push[SHAPE_RING] = (struct pair){model->stir_ring * dot(drive->tilt_rate, drive->tilt_rate), 0};
    push[SHAPE_SADDLE] = scaled(times(drive->tilt_rate, drive->tilt_rate), model->stir_saddle);

    struct surface start, middle, end;
    for (int n = 0; n < SHAPES; n++) {
        start.height[n] = liquid->height[n];
        start.flow[n] = liquid->flow[n];
    }
    kick(&middle, &start, &start, push, model, drive, stepper->dt / 2);
    kick(&end, &start, &middle, push, model, drive, stepper->dt);
    for (int n = 0; n < SHAPES; n++) {
        liquid->height[n] = add_scaled(scaled(end.height[n], stepper->keep[n]), end.flow[n],
                                       stepper->flow_to_height[n]);
        liquid->flow[n] = add_scaled(scaled(end.flow[n], stepper->keep[n]), end.height[n],
                                     stepper->height_to_flow[n]);
    }
    return (struct liquid_wall){middle.height[SHAPE_RING].x, slope_of(middle.height, model, drive),
                                middle.height[SHAPE_SADDLE]};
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
    return slope_of(liquid->height, model, drive);
}

double liquid_envelope(const struct liquid *liquid, const struct liquid_model *model)
{
    double sum = 0;
    for (int n = 0; n < SHAPES; n++) {
        /* Each shape swings round an ellipse; this is its longer half axis. */
        struct pair e = liquid->height[n], p = liquid->flow[n];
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
    double s = sqrt(dot(saddle, saddle)) + tiny;
    double whole = dot(slope, slope) / 4;
    double u2 =
        clamp((whole + dot(times(slope, slope), saddle) / (4 * s)) / 2, 0, whole) + 1e-12 * s * s;
    double v2 = greater(whole - u2, 0);
    double m = greater(sqrt(u2), sqrt(whole) - 2 * s);
    for (int newton = 0; newton < 2; newton++) {
        double near = 1 / m, far = 1 / (m + 2 * s);
        double x2 = u2 * near * near, y2 = v2 * far * far;
        m += (x2 + y2) * (sqrt(x2 + y2) - 1) / (x2 * near + y2 * far);
    }
    return ring + (s - tiny) + m + u2 / m + v2 / (m + 2 * s);
}
