#include "settings/experiment.h"

#include <string.h>

#include "base/files.h"
#include "settings/table/reader.h"
#include "settings/table/writer.h"

#define EXPERIMENT(member) AT(struct experiment, member)
#define LINK(member) AT(struct experiment_link, member)
#define ANY_ANGLE .unit = UNIT_ANGLE, .least = -4 * M_PI, .most = 4 * M_PI
#define ANY_RATE .unit = UNIT_ANGULAR_SPEED, .least = -200, .most = 200
#define AUTO .word = "auto", .word_value = NAN, .preset = "auto"
#define DURATION_MAX 3600.0 /* s */

enum { SAMPLES_MAX = 2000000 };

const char *const pendulum_model_names[] = {"simple", "double", "spherical", NULL};
const char *const ode_method_names[] = {"euler", "rk4", "adaptive", NULL};

static const struct key link_keys[] = {
    {"mass", KEY_NUMBER, LINK(body.mass), .unit = UNIT_MASS, .least = 1e-4, .most = 1e4,
     .preset = "1 kg", .help = "Its mass"},
    {"length", KEY_NUMBER, LINK(body.length), .unit = UNIT_LENGTH, .least = 1e-3, .most = 100,
     .preset = "1 m", .help = "From its joint to its far end"},
    {"centre", KEY_NUMBER, LINK(body.centre), .unit = UNIT_LENGTH, .least = 1e-4, .most = 100, AUTO,
     .help = "From its joint to its centre of mass; auto is the far end"},
    {"inertia", KEY_NUMBER, LINK(body.inertia), .unit = UNIT_INERTIA, .most = 1e6, .preset = "0",
     .help = "About that centre"},
    {"friction", KEY_NUMBER, LINK(body.friction), .unit = UNIT_DAMPING, .most = 1e4, .preset = "0",
     .help = "Viscous friction at its joint"},
    {"angle", KEY_NUMBER, LINK(angle), ANY_ANGLE, .preset = "0",
     .help = "At the start, from straight down towards +x"},
    {"rate", KEY_NUMBER, LINK(rate), ANY_RATE, .preset = "0", .help = "That angle's rate"},
    {"side_angle", KEY_NUMBER, LINK(side_angle), .unit = UNIT_ANGLE, .least = -89 * DEGREE,
     .most = 89 * DEGREE, .help = "Spherical: the second angle, towards +y"},
    {"side_rate", KEY_NUMBER, LINK(side_rate), ANY_RATE, .help = "Spherical: that angle's rate"},
    {0},
};

// clang-format off
#define PUSH_ROWS(amount_unit, amount_help)                                                        \
    {"on", KEY_FLAG, AT(struct push, on), .preset = "false",                                       \
     .help = "Switches it; it is on once any of its keys is given"},                               \
    {"amount", KEY_NUMBER, AT(struct push, amount), .unit = (amount_unit), .least = -1e5,          \
     .most = 1e5, .help = (amount_help)},                                                          \
    {"link", KEY_INTEGER, AT(struct push, link), .least = 1, .most = ANGLES, .preset = "1",        \
     .help = "Which angle it acts on"},                                                            \
    {"at", KEY_NUMBER, AT(struct push, at), .unit = UNIT_TIME, .most = DURATION_MAX,               \
     .preset = "0", .help = "When it begins"}
#define UNTIL_ROW                                                                                  \
    {"until", KEY_NUMBER, AT(struct push, until), .unit = UNIT_TIME, .most = DURATION_MAX,         \
     NONE_IS(INFINITY), .preset = "none", .help = "When it ends"}
// clang-format on

static const struct key steady_keys[] = {PUSH_ROWS(UNIT_TORQUE, "The torque"), UNTIL_ROW, {0}};
static const struct key impulse_keys[] = {PUSH_ROWS(UNIT_IMPULSE, "The angular impulse"), {0}};

static const struct key sine_keys[] = {
    PUSH_ROWS(UNIT_TORQUE, "The torque's amplitude"),
    UNTIL_ROW,
    {"frequency", KEY_NUMBER, AT(struct push, frequency), .unit = UNIT_FREQUENCY, .least = 1e-3,
     .most = 1000, .preset = "1 Hz", .help = "Its frequency"},
    {0},
};

static const struct key noise_keys[] = {
    PUSH_ROWS(UNIT_TORQUE, "The torque's standard deviation"),
    UNTIL_ROW,
    {"frequency", KEY_NUMBER, AT(struct push, frequency), .unit = UNIT_FREQUENCY, .least = 0.1,
     .most = 10000, .preset = "100 Hz", .help = "How often it is drawn afresh, from --seed"},
    {0},
};

static const struct key hold_keys[] = {
    {"on", KEY_FLAG, AT(struct hold, on), .preset = "false",
     .help = "Switches it; it is on once any of its keys is given"},
    {"angle", KEY_NUMBER, ARRAY(struct hold, angle, angle_count), ANY_ANGLE, NONE_IS(NAN),
     .preset = "0", .help = "The angle to hold, or a list with one for each"},
    {"kp", KEY_NUMBER, AT(struct hold, gains.kp), .unit = UNIT_STIFFNESS, .most = 1e6,
     .preset = "0", .help = "Proportional gain"},
    {"ki", KEY_NUMBER, AT(struct hold, gains.ki), .most = 1e6, .preset = "0",
     .help = "Integral gain, in N m/(rad s)"},
    {"kd", KEY_NUMBER, AT(struct hold, gains.kd), .unit = UNIT_DAMPING, .most = 1e6, .preset = "0",
     .help = "Derivative gain"},
    {"filter", KEY_NUMBER, AT(struct hold, gains.filter), .unit = UNIT_TIME, .most = 10,
     .preset = "5 ms", .help = "Time constant of the derivative"},
    {"limit", KEY_NUMBER, AT(struct hold, gains.limit), .unit = UNIT_TORQUE, .most = 1e6,
     NONE_IS(INFINITY), .preset = "none", .help = "Most torque"},
    {"rate", KEY_NUMBER, AT(struct hold, rate), .unit = UNIT_FREQUENCY, .least = 1, .most = 10000,
     .preset = "1000 Hz", .help = "Rate of its tick"},
    {0},
};

static const struct key keys[] = {
    {"format", KEY_INTEGER, EXPERIMENT(format), .least = 1, .most = 1, .preset = "1",
     .help = "Version of the file format"},
    {"name", KEY_TEXT, EXPERIMENT(name), .help = "The experiment's name; by default its file's"},
    {"model", KEY_CHOICE, EXPERIMENT(model), .choices = pendulum_model_names, .preset = "simple",
     .help = "Which pendulum"},
    {"gravity", KEY_NUMBER, EXPERIMENT(gravity), .unit = UNIT_ACCEL, .least = 0.01, .most = 1000,
     .preset = "9.81", .help = "Acceleration of gravity"},
    {"links", KEY_RECORD, ARRAY(struct experiment, links, link_count), .keys = link_keys,
     .required = true, .help = "One link, or two for a double pendulum, from the pivot down"},
    {"pendulum.ratio", KEY_NUMBER, EXPERIMENT(ratio), .least = 0.1, .most = 100,
     .help = "Spherical: makes the rod this many cup heights long, in place of its length"},
    {"cup.height", KEY_NUMBER, EXPERIMENT(cup_height), .unit = UNIT_LENGTH, .least = 0.01,
     .most = 1, .preset = "80 mm", .help = "That height"},
    {"pivot.move", KEY_NUMBER, VECTOR(struct experiment, pivot.move), .unit = UNIT_LENGTH,
     .least = -100, .most = 100, .help = "Spherical: the pivot moves this far, with least jerk"},
    {"pivot.time", KEY_NUMBER, EXPERIMENT(pivot.time), .unit = UNIT_TIME, .least = 0.01,
     .most = DURATION_MAX, .preset = "1 s", .help = "Time of that move"},
    {"pivot.shake", KEY_NUMBER, VECTOR(struct experiment, pivot.shake), .unit = UNIT_LENGTH,
     .least = -10, .most = 10,
     .help = "Spherical: amplitude of the pivot's cosine along each axis"},
    {"pivot.phase", KEY_NUMBER, VECTOR(struct experiment, pivot.phase), ANY_ANGLE,
     .help = "Phase of each cosine"},
    {"pivot.frequency", KEY_NUMBER, EXPERIMENT(pivot.frequency), .unit = UNIT_FREQUENCY,
     .least = 1e-3, .most = 1000, .preset = "1 Hz", .help = "Frequency of the cosines"},
    {"duration", KEY_NUMBER, EXPERIMENT(duration), .unit = UNIT_TIME, .least = 1e-3,
     .most = DURATION_MAX, .preset = "10 s", .help = "Time to run"},
    {"sample", KEY_NUMBER, EXPERIMENT(sample), .unit = UNIT_TIME, .least = 1e-5,
     .most = DURATION_MAX, .preset = "10 ms", .help = "Time between rows of the CSV file"},
    {"integrator", KEY_CHOICE, EXPERIMENT(method), .choices = ode_method_names,
     .preset = "adaptive", .help = "Euler, classical Runge-Kutta, or adaptive Dormand-Prince"},
    {"step", KEY_NUMBER, EXPERIMENT(step), .unit = UNIT_TIME, .least = 1e-7, .most = 1,
     .preset = "1 ms", .help = "Step of euler and rk4"},
    {"tolerance", KEY_NUMBER, EXPERIMENT(tolerance), .least = 1e-15, .most = 0.01,
     .preset = "1e-13", .help = "Error allowed in each adaptive step"},
    {"twin", KEY_NUMBER, EXPERIMENT(twin), .unit = UNIT_ANGLE, .least = -1, .most = 1, NONE_IS(0),
     .help = "Also run from a first angle that differs by this"},
    {"torque", KEY_RECORD, EXPERIMENT(pushes[PUSH_TORQUE]), .keys = steady_keys,
     .help = "A steady input torque"},
    {"pid", KEY_RECORD, EXPERIMENT(hold), .keys = hold_keys,
     .help = "The rig's PID, holding a set angle by a torque"},
    {"disturbances.impulse", KEY_RECORD, EXPERIMENT(pushes[PUSH_IMPULSE]), .keys = impulse_keys,
     .help = "A sudden knock"},
    {"disturbances.step", KEY_RECORD, EXPERIMENT(pushes[PUSH_STEP]), .keys = steady_keys,
     .help = "A torque that switches on"},
    {"disturbances.sine", KEY_RECORD, EXPERIMENT(pushes[PUSH_SINE]), .keys = sine_keys,
     .help = "A torque that swings"},
    {"disturbances.noise", KEY_RECORD, EXPERIMENT(pushes[PUSH_NOISE]), .keys = noise_keys,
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

static bool finish(void *record, struct key_origins *origins)
{
    struct experiment *e = record;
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

const struct key_section experiment_section = {"Pendulum experiment", keys, finish};

bool experiment_load(struct experiment *experiment, const struct settings_sources *sources,
                     struct error *error)
{
    const struct key root = {.type = KEY_RECORD, .keys = keys, .folder = "profiles/pendulum/"};
    struct reader reader;
    memset(experiment, 0, sizeof *experiment);
    reader_begin(&reader, &root, experiment, error);
    bool loaded = reader_file(&reader, root.folder, sources->profile) &&
                  reader_overrides(&reader, sources) && origins_settle(&reader.origins, 0, NULL) &&
                  finish(experiment, &reader.origins);
    reader_end(&reader);
    if (!*experiment->name)
        file_stem(sources->profile, experiment->name, sizeof experiment->name);
    return loaded;
}

char *experiment_text(const struct experiment *experiment)
{
    return writer_text(keys, experiment, 0, NULL);
}
