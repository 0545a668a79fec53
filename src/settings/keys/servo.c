/* The keys of the servos: as the controller knows them, and as the simulated plant centres them. */
#include <string.h>

#include "settings/keys.h"
#include "settings/settings.h"

#define AUTO .word = "auto", .word_value = NAN, .preset = "auto"
#define GIVEN(member) KEY_NUMBER, EACH_OF(struct settings, servos.given, member), AUTO
#define CENTRE(member) KEY_NUMBER, EACH_OF(struct settings, sim.centre, member), AUTO

/* A figure that identify fits has a twin, which keeps a simulated arm as it was. */
// clang-format off
#define FITTED(member, text, ...)                                                                  \
    {"servos." #member, GIVEN(member), __VA_ARGS__, .help = text}
#define TWIN(member, ...)                                                                          \
    {"sim.centre." #member, CENTRE(member), __VA_ARGS__,                                           \
     .help = "What the draw centres on, in place of servos." #member}

#define FITTED_ROWS(ROW)                                                                           \
    ROW(stiffness, "Torque for each radian between goal and shaft: the P term",                    \
        .unit = UNIT_STIFFNESS, .least = 0.1, .most = 1e5),                                        \
    ROW(derivative, "Torque for the rate of that error: the D term",                               \
        .unit = UNIT_DAMPING, .most = 1e4),                                                        \
    ROW(damping, "Back EMF and viscous friction", .unit = UNIT_DAMPING, .most = 1e4),              \
    ROW(rotor_inertia, "Inertia of motor and gears, at the output",                                \
        .unit = UNIT_INERTIA, .least = 1e-5, .most = 100),                                         \
    ROW(friction, "Dry friction, with no load", .unit = UNIT_TORQUE, .most = 100),                 \
    ROW(load_friction, "More dry friction, as a share of the load", .unit = UNIT_SHARE, .most = 2),\
    ROW(stiction, "More again at rest, as a share of those two", .unit = UNIT_SHARE, .most = 5),   \
    ROW(backlash, "Whole play between motor and shaft, as the controller knows it; auto is "       \
        "sim.backlash", .unit = UNIT_ANGLE, .most = 10 * DEGREE),                                  \
    ROW(gear_stiffness, "Stiffness of the teeth once they touch",                                  \
        .unit = UNIT_STIFFNESS, .least = 1, .most = 1e6),                                          \
    ROW(link_stiffness, "Stiffness of what bends beyond the encoder, such as the base's clamp; "   \
        "auto is rigid", .unit = UNIT_STIFFNESS, .least = 1, .most = 1e6),                         \
    ROW(delay, "From the tick that sends a goal until the servo acts on it",                       \
        .unit = UNIT_TIME, .most = 0.1)
#define TWIN_OF(member, text, ...) TWIN(member, __VA_ARGS__)
// clang-format on

static const char *type_name(size_t index)
{
    return servo_types[index].name;
}

static const struct key keys[] = {
    {"servos.model", KEY_TEXT, AT(struct settings, servos.model), .choice = type_name,
     .preset = "generic",
     .help = "The make whose figures `auto` stands for; all but generic follow arm.gain and "
             "servos.voltage"},
    {"servos.voltage", GIVEN(voltage), .unit = UNIT_VOLTAGE, .least = 1, .most = 1000,
     .help = "Supply"},
    {"servos.at_gain", KEY_INTEGER, AT(struct settings, servos.at_gain), .most = 16383,
     .preset = "0",
     .help = "The P gain at which the given stiffness holds, so that it follows arm.gain; 0 to "
             "take it as it stands"},
    {"servos.at_voltage", KEY_NUMBER, AT(struct settings, servos.at_voltage), AUTO,
     .unit = UNIT_VOLTAGE, .least = 1, .most = 1000,
     .help = "The same for the supply, of the given stiffness and derivative"},
    FITTED_ROWS(FITTED),
    {"servos.min_drive", GIVEN(min_drive), .unit = UNIT_TORQUE, .most = 100,
     .help = "Torque that the firmware adds outside its dead zone"},
    {"servos.stall_torque", GIVEN(stall_torque), .unit = UNIT_TORQUE, .least = 0.01, .most = 1e4,
     .help = "Most torque at the shaft, at rest"},
    {"servos.free_speed", GIVEN(free_speed), .unit = UNIT_ANGULAR_SPEED, .least = 0.1, .most = 1000,
     .help = "Speed at which no torque is left"},
    {"servos.ramp_speed", GIVEN(ramp_speed), .unit = UNIT_ANGULAR_SPEED, .least = 0.1, .most = 1000,
     .help = "Most speed of the firmware's own way to a new goal"},
    {"servos.ramp_accel", GIVEN(ramp_accel), .unit = UNIT_ANGULAR_ACCEL, .least = 0.1, .most = 1e5,
     .help = "Its most acceleration; auto is no limit, as the drivers set it"},
    {"servos.resolution", GIVEN(resolution), .unit = UNIT_ANGLE, .least = 1e-9, .most = 2 * DEGREE,
     .help = "One step of the encoder"},
    FITTED_ROWS(TWIN_OF),
    {0},
};

/* The given figures, carried from the gain and supply that they were measured at. */
static struct servo given_now(const struct settings *settings, const struct servo_type *type, int j,
                              double voltage)
{
    struct servo given = settings->servos.given[j];
    int gain = settings->devices.arm.gain ? settings->devices.arm.gain : type->factory_gain;
    double supply = isnan(settings->servos.at_voltage) ? 1 : voltage / settings->servos.at_voltage;
    given.stiffness *= supply;
    given.derivative *= supply;
    if (gain && settings->servos.at_gain)
        given.stiffness *= (double)gain / settings->servos.at_gain;
    return given;
}

/* As in a calibration from before there were models, whose friction took in all of it. */
static bool is_spring_and_damper(const struct servo *given)
{
    return !isnan(given->stiffness + given->damping + given->rotor_inertia + given->friction) &&
           isnan(given->derivative) && isnan(given->load_friction) && isnan(given->stiction);
}

static bool finish(void *record, struct key_origins *origins)
{
    (void)origins;
    struct settings *settings = record;
    const struct servo_type *type = servo_types;
    while (strcmp(type->name, settings->servos.model) != 0)
        type++;
    for (int j = 0; j < MAX_JOINTS; j++) {
        double voltage = settings->servos.given[j].voltage;
        voltage = isnan(voltage) ? type->servo.voltage : voltage;
        const struct servo given = given_now(settings, type, j, voltage);
        struct servo made = servo_of_type(type, settings->devices.arm.gain, voltage);
        if (is_spring_and_damper(&given))
            made.derivative = made.load_friction = made.stiction = made.min_drive = 0;
        made.backlash += j == 0 ? type->base_play : 0;
        if (!isnan(settings->sim.backlash[j]))
            made.backlash = settings->sim.backlash[j];
        settings->rig.robot.servos[j] = servo_overlaid(&made, &given);
        struct servo *centre = &settings->sim.centre[j];
        centre->min_drive = centre->stall_torque = centre->free_speed = centre->ramp_speed =
            centre->ramp_accel = centre->resolution = centre->voltage = NAN; /* these have no key */
    }
    return true;
}

const struct key_section servo_section = {"Servos", keys, finish};
