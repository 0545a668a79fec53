#include "settings/experiment.h"

#include <string.h>

#include "base/files.h"
#include "settings/table/table.h"

#define EXPERIMENT(member) AT(struct experiment, member)
#define LINK(member) AT(struct experiment_link, member)
#define ANY_RATE UNIT_ANGULAR_SPEED, -200, 200
#define DURATION_MAX 3600.0 /* s */

enum { SAMPLES_MAX = 2000000 };

const char *const pendulum_model_names[] = {"simple", "double", "spherical", NULL};
const char *const ode_method_names[] = {"euler", "rk4", "adaptive", NULL};

static const struct key link_keys[] = {
    {"mass", LINK(body.mass), UNIT_MASS, 1e-4, 1e4, "1 kg", .help = "Its mass"},
    {"length", LINK(body.length), UNIT_LENGTH, 1e-3, 100, "1 m",
     .help = "From its joint to its far end"},
    {"centre", LINK(body.centre), UNIT_LENGTH, 1e-4, 100, AUTO,
     .help = "From its joint to its centre of mass; auto is the far end"},
    {"inertia", LINK(body.inertia), UNIT_INERTIA, 0, 1e6, "0", .help = "About that centre"},
    {"friction", LINK(body.friction), UNIT_DAMPING, 0, 1e4, "0",
     .help = "Viscous friction at its joint"},
    {"angle", LINK(angle), ANY_ANGLE, "0", .help = "At the start, from straight down towards +x"},
    {"rate", LINK(rate), ANY_RATE, "0", .help = "That angle's rate"},
    {"side_angle", LINK(side_angle), UNIT_ANGLE, -89 * DEGREE, 89 * DEGREE,
     .help = "Spherical: the second angle, towards +y"},
    {"side_rate", LINK(side_rate), ANY_RATE, .help = "Spherical: that angle's rate"},
    {0},
};

// clang-format off
#define PUSH_ROWS(amount_unit, amount_help)                                                        \
    {"on", AT(struct push, on), .preset = "false",                                                 \
     .help = "Switches it; it is on once any of its keys is given"},                               \
    {"amount", AT(struct push, amount), (amount_unit), -1e5, 1e5, .help = (amount_help)},          \
    {"link", AT(struct push, link), UNIT_NONE, 1, ANGLES, "1", .help = "Which angle it acts on"},  \
    {"at", AT(struct push, at), UNIT_TIME, 0, DURATION_MAX, "0", .help = "When it begins"}
#define UNTIL_ROW                                                                                  \
    {"until", AT(struct push, until), UNIT_TIME, 0, DURATION_MAX, "none", NONE_IS(INFINITY),       \
     .help = "When it ends"}
// clang-format on

static const struct key steady_keys[] = {PUSH_ROWS(UNIT_TORQUE, "The torque"), UNTIL_ROW, {0}};
static const struct key impulse_keys[] = {PUSH_ROWS(UNIT_IMPULSE, "The angular impulse"), {0}};

static const struct key sine_keys[] = {
    PUSH_ROWS(UNIT_TORQUE, "The torque's amplitude"),
    UNTIL_ROW,
    {"frequency", AT(struct push, frequency), UNIT_FREQUENCY, 1e-3, 1000, "1 Hz",
     .help = "Its frequency"},
    {0},
};

static const struct key noise_keys[] = {
    PUSH_ROWS(UNIT_TORQUE, "The torque's standard deviation"),
    UNTIL_ROW,
    {"frequency", AT(struct push, frequency), UNIT_FREQUENCY, 0.1, 10000, "100 Hz",
     .help = "How often it is drawn afresh, from --seed"},
    {0},
};

static const struct key hold_keys[] = {
    {"on", AT(struct hold, on), .preset = "false",
     .help = "Switches it; it is on once any of its keys is given"},
    {"angle", ARRAY(struct hold, angle, angle_count), ANY_ANGLE, "0", NONE_IS(NAN),
     .help = "The angle to hold, or a list with one for each"},
    {"kp", AT(struct hold, gains.kp), UNIT_STIFFNESS, 0, 1e6, "0", .help = "Proportional gain"},
    {"ki", AT(struct hold, gains.ki), UNIT_NONE, 0, 1e6, "0",
     .help = "Integral gain, in N m/(rad s)"},
    {"kd", AT(struct hold, gains.kd), UNIT_DAMPING, 0, 1e6, "0", .help = "Derivative gain"},
    {"filter", AT(struct hold, gains.filter), UNIT_TIME, 0, 10, "5 ms",
     .help = "Time constant of the derivative"},
    {"limit", AT(struct hold, gains.limit), UNIT_TORQUE, 0, 1e6, "none", NONE_IS(INFINITY),
     .help = "Most torque"},
    {"rate", AT(struct hold, rate), UNIT_FREQUENCY, 1, 10000, "1000 Hz",
     .help = "Rate of its tick"},
    {0},
};

const struct key experiment_keys[] = {
    {"format", EXPERIMENT(format), UNIT_NONE, 1, 1, "1", .help = "Version of the file format"},
    {"name", EXPERIMENT(name), .help = "The experiment's name; by default its file's"},
    {"model", EXPERIMENT(model), .preset = "simple", .choices = pendulum_model_names,
     .help = "Which pendulum"},
    {"gravity", EXPERIMENT(gravity), UNIT_ACCEL, 0.01, 1000, "9.81",
     .help = "Acceleration of gravity"},
    {"links", ARRAY(struct experiment, links, link_count), .keys = link_keys, .required = true,
     .help = "One link, or two for a double pendulum, from the pivot down"},
    {"pendulum.ratio", EXPERIMENT(ratio), UNIT_NONE, 0.1, 100,
     .help = "Spherical: makes the rod this many cup heights long, in place of its length"},
    {"cup.height", EXPERIMENT(cup_height), UNIT_LENGTH, 0.01, 1, "80 mm", .help = "That height"},
    {"pivot.move", VECTOR(struct experiment, pivot.move), UNIT_LENGTH, -100, 100,
     .help = "Spherical: the pivot moves this far, with least jerk"},
    {"pivot.time", EXPERIMENT(pivot.time), UNIT_TIME, 0.01, DURATION_MAX, "1 s",
     .help = "Time of that move"},
    {"pivot.shake", VECTOR(struct experiment, pivot.shake), UNIT_LENGTH, -10, 10,
     .help = "Spherical: amplitude of the pivot's cosine along each axis"},
    {"pivot.phase", VECTOR(struct experiment, pivot.phase), ANY_ANGLE,
     .help = "Phase of each cosine"},
    {"pivot.frequency", EXPERIMENT(pivot.frequency), UNIT_FREQUENCY, 1e-3, 1000, "1 Hz",
     .help = "Frequency of the cosines"},
    {"duration", EXPERIMENT(duration), UNIT_TIME, 1e-3, DURATION_MAX, "10 s",
     .help = "Time to run"},
    {"sample", EXPERIMENT(sample), UNIT_TIME, 1e-5, DURATION_MAX, "10 ms",
     .help = "Time between rows of the CSV file"},
    {"integrator", EXPERIMENT(method), .preset = "adaptive", .choices = ode_method_names,
     .help = "Euler, classical Runge-Kutta, or adaptive Dormand-Prince"},
    {"step", EXPERIMENT(step), UNIT_TIME, 1e-7, 1, "1 ms", .help = "Step of euler and rk4"},
    {"tolerance", EXPERIMENT(tolerance), UNIT_NONE, 1e-15, 0.01, "1e-13",
     .help = "Error allowed in each adaptive step"},
    {"twin", EXPERIMENT(twin), UNIT_ANGLE, -1, 1, NONE_IS(0),
     .help = "Also run from a first angle that differs by this"},
    {"torque", EXPERIMENT(pushes[PUSH_TORQUE]), .keys = steady_keys,
     .help = "A steady input torque"},
    {"pid", EXPERIMENT(hold), .keys = hold_keys,
     .help = "The rig's PID, holding a set angle by a torque"},
    {"disturbances.impulse", EXPERIMENT(pushes[PUSH_IMPULSE]), .keys = impulse_keys,
     .help = "A sudden knock"},
    {"disturbances.step", EXPERIMENT(pushes[PUSH_STEP]), .keys = steady_keys,
     .help = "A torque that switches on"},
    {"disturbances.sine", EXPERIMENT(pushes[PUSH_SINE]), .keys = sine_keys,
     .help = "A torque that swings"},
    {"disturbances.noise", EXPERIMENT(pushes[PUSH_NOISE]), .keys = noise_keys,
     .help = "A random torque"},
    {0},
};

static bool check_model(const struct experiment *e, struct key_origins *origins)
{
    const char *model = pendulum_model_names[e->model];
    int links = e->model == MODEL_DOUBLE ? 2 : 1;
    if (e->link_count != links)
        return KEY_FAIL(origins, e->links, "has %d, but a %s pendulum has %d. Is \"model\" right?",
                        e->link_count, model, links);
    const struct plane_link *first = &e->links[0].body;
    if (e->model == MODEL_SPHERICAL)
        return (isnan(first->centre) && first->inertia == 0) ||
               KEY_FAIL(origins, e->links[0],
                        "is a point mass on a spherical pendulum. Remove its "
                        "centre and inertia.");
    const double *spherical[] = {&e->ratio,
                                 &e->links[0].side_angle,
                                 &e->links[0].side_rate,
                                 &e->links[1].side_angle,
                                 &e->links[1].side_rate,
                                 &e->pivot.move.x,
                                 &e->pivot.move.y,
                                 &e->pivot.move.z,
                                 &e->pivot.shake.x,
                                 &e->pivot.shake.y,
                                 &e->pivot.shake.z};
    for (size_t i = 0; i < COUNT_OF(spherical); i++)
        if (*spherical[i] != 0)
            return KEY_FAIL(origins, *spherical[i], "needs \"model: spherical\", not %s.", model);
    return true;
}

static bool check_effort(const struct experiment *e, struct key_origins *origins)
{
    if (e->duration / e->sample > SAMPLES_MAX)
        return KEY_FAIL(origins, e->sample, "gives more than %d rows. Make it at least %s.",
                        SAMPLES_MAX, unit_rounded(e->duration / SAMPLES_MAX, UNIT_TIME).text);
    if (e->method != ODE_DORMAND_PRINCE && e->duration / e->step > EXPERIMENT_STEPS_MAX)
        return KEY_FAIL(origins, e->step, "gives more than %d steps. Make it at least %s.",
                        EXPERIMENT_STEPS_MAX,
                        unit_rounded(e->duration / EXPERIMENT_STEPS_MAX, UNIT_TIME).text);
    return true;
}

static bool settle_inputs(struct experiment *e, struct key_origins *origins)
{
    for (struct push *push = e->pushes; push < e->pushes + PUSH_KINDS; push++) {
        push->on |= KEY_GIVEN(origins, *push) && !KEY_GIVEN(origins, push->on);
        if (push->link > e->angles)
            return KEY_FAIL(origins, push->link, "is 2, but a simple pendulum has one angle.");
        if (push->on && !KEY_GIVEN(origins, push->amount))
            return KEY_FAIL(origins, *push, "is on, but has no amount. Give it one.");
        if (push != &e->pushes[PUSH_IMPULSE] && push->until <= push->at)
            return KEY_FAIL(origins, push->until, "must be after its start.");
    }
    struct hold *hold = &e->hold;
    hold->on |= KEY_GIVEN(origins, *hold) && !KEY_GIVEN(origins, hold->on);
    return hold->angle_count <= e->angles ||
           KEY_FAIL(origins, hold->angle, "has two angles, but a simple pendulum has one.");
}

static bool finish(struct experiment *e, struct key_origins *origins)
{
    e->angles = e->model == MODEL_SIMPLE ? 1 : 2;
    e->pendulum = (struct plane_pendulum){.link_count = e->link_count, .gravity = e->gravity};
    if (e->ratio > 0)
        e->links[0].body.length = e->ratio * e->cup_height;
    for (int i = 0; i < e->link_count; i++) {
        struct plane_link *link = &e->pendulum.links[i];
        *link = e->links[i].body;
        link->centre = isnan(link->centre) ? link->length : link->centre;
    }
    return check_model(e, origins) && check_effort(e, origins) && settle_inputs(e, origins);
}

bool experiment_load(struct experiment *experiment, const struct settings_sources *sources,
                     struct error *error)
{
    const struct key root = {.keys = experiment_keys, .folder = "profiles/pendulum/"};
    struct reader reader;
    memset(experiment, 0, sizeof *experiment);
    reader_begin(&reader, root.keys, experiment, error);
    bool loaded = reader_layer(&reader, &root, sources->profile, NULL) &&
                  reader_overrides(&reader, &root, sources) &&
                  origins_settle(&reader.origins, 0, NULL) && finish(experiment, &reader.origins);
    reader_end(&reader);
    if (!*experiment->name)
        file_stem(sources->profile, experiment->name, sizeof experiment->name);
    return loaded;
}

char *experiment_text(const struct experiment *experiment)
{
    return writer_text(experiment_keys, experiment, 0, NULL);
}
