/* The keys of the servos: as the controller knows them, and as the simulated plant centres them. */
#include <string.h>

#include "settings/settings.h"

#define GIVEN(member) EACH_OF(struct settings, servos.given, member)

/* A figure that identify fits has a twin, which keeps a simulated arm as it was. */
// clang-format off
#define FITTED(member, unit, least, most, text)                                                    \
    {"servos." #member, GIVEN(member), unit, least, most, AUTO, .help = (text)}
#define TWIN(member, unit, least, most, text)                                                      \
    {"sim.centre." #member, EACH_OF(struct settings, sim.centre, member), unit, least, most, AUTO, \
     .help = "What the draw centres on, in place of servos." #member}

#define FITTED_ROWS(ROW)                                                                           \
    ROW(stiffness, UNIT_STIFFNESS, 0.1, 1e5,                                                       \
        "Torque for each radian between goal and shaft: the P term"),                              \
    ROW(derivative, UNIT_DAMPING, 0, 1e4, "Torque for the rate of that error: the D term"),        \
    ROW(damping, UNIT_DAMPING, 0, 1e4, "Back EMF and viscous friction"),                           \
    ROW(rotor_inertia, UNIT_INERTIA, 1e-5, 100, "Inertia of motor and gears, at the output"),      \
    ROW(friction, UNIT_TORQUE, 0, 100, "Dry friction, with no load"),                              \
    ROW(load_friction, UNIT_SHARE, 0, 2, "More dry friction, as a share of the load"),             \
    ROW(stiction, UNIT_SHARE, 0, 5, "More again at rest, as a share of those two"),                \
    ROW(backlash, UNIT_ANGLE, 0, 10 * DEGREE,                                                      \
        "Whole play between motor and shaft, as the controller knows it; auto is sim.backlash"),   \
    ROW(gear_stiffness, UNIT_STIFFNESS, 1, 1e6, "Stiffness of the teeth once they touch"),         \
    ROW(link_stiffness, UNIT_STIFFNESS, 1, 1e6,                                                    \
        "Stiffness of what bends beyond the encoder, such as the base's clamp; auto is rigid"),    \
    ROW(delay, UNIT_TIME, 0, 0.1, "From the tick that sends a goal until the servo acts on it")
// clang-format on

static const char *type_name(size_t index)
{
    return servo_types[index].name;
}

static const struct key keys[] = {
    {"servos.model", AT(struct settings, servos.model), .preset = "generic", .choice = type_name,
     .help = "The make whose figures `auto` stands for; all but generic follow arm.gain and "
             "servos.voltage"},
    {"servos.voltage", GIVEN(voltage), UNIT_VOLTAGE, 1, 1000, AUTO, .help = "Supply"},
    {"servos.at_gain", AT(struct settings, servos.at_gain), UNIT_NONE, 0, 16383, "0",
     .help = "The P gain at which the given stiffness holds, so that it follows arm.gain; 0 to "
             "take it as it stands"},
    {"servos.at_voltage", AT(struct settings, servos.at_voltage), UNIT_VOLTAGE, 1, 1000, AUTO,
     .help = "The same for the supply, of the given stiffness and derivative"},
    FITTED_ROWS(FITTED),
    {"servos.min_drive", GIVEN(min_drive), UNIT_TORQUE, 0, 100, AUTO,
     .help = "Torque that the firmware adds outside its dead zone"},
    {"servos.stall_torque", GIVEN(stall_torque), UNIT_TORQUE, 0.01, 1e4, AUTO,
     .help = "Most torque at the shaft, at rest"},
    {"servos.free_speed", GIVEN(free_speed), UNIT_ANGULAR_SPEED, 0.1, 1000, AUTO,
     .help = "Speed at which no torque is left"},
    {"servos.ramp_speed", GIVEN(ramp_speed), UNIT_ANGULAR_SPEED, 0.1, 1000, AUTO,
     .help = "Most speed of the firmware's own way to a new goal"},
    {"servos.ramp_accel", GIVEN(ramp_accel), UNIT_ANGULAR_ACCEL, 0.1, 1e5, AUTO,
     .help = "Its most acceleration; auto is no limit, as the drivers set it"},
    {"servos.resolution", GIVEN(resolution), UNIT_ANGLE, 1e-9, 2 * DEGREE, AUTO,
     .help = "One step of the encoder"},
    FITTED_ROWS(TWIN),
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

static bool finish(struct settings *settings, struct key_origins *origins)
{
    (void)origins;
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
