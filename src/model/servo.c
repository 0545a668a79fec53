#include "model/servo.h"

#define STEP_OF_4096 (2 * M_PI / 4096)

const struct servo_type servo_types[] = {
    /* A spring and damper, for a rig that gives its own figures. */
    {.name = "generic",
     .servo = {.stiffness = 17.8,
               .damping = 0.608,
               .rotor_inertia = 0.0284,
               .backlash = 1 * DEGREE,
               .gear_stiffness = 150,
               .link_stiffness = INFINITY,
               .stall_torque = 1.86,
               .free_speed = 5.22,
               .ramp_speed = INFINITY,
               .ramp_accel = INFINITY,
               .resolution = STEP_OF_4096,
               .voltage = 12}},
    /*
     * Feetech's STS3215 at D = 32, fitted to recordings of an SO-101: see docs/methods.md. The
     * stall torque and the ramp's speed are the maker's. The free speed scales to the 5.22 rad/s
     * of Rhoban's BAM model at 7.4 V.
     */
    {.name = "sts3215",
     .gain = 16,
     .factory_gain = 32,
     .base_play = 0.1 * DEGREE,
     .servo = {.stiffness = 10.95,
               .derivative = 0.233,
               .min_drive = 0.053,
               .damping = 0.655,
               .rotor_inertia = 0.0093,
               .friction = 0.079,
               .load_friction = 0.28,
               .stiction = 0.64,
               .backlash = 0.28 * DEGREE,
               .gear_stiffness = 171,
               .link_stiffness = INFINITY,
               .stall_torque = 3.016,
               .free_speed = 8.46,
               .ramp_speed = 5.22,
               .ramp_accel = INFINITY,
               .resolution = STEP_OF_4096,
               .delay = 0.0053,
               .voltage = 12}},
    {0},
};

struct servo servo_overlaid(const struct servo *servo, const struct servo *given)
{
    union servo_figures result = {*servo}, over = {*given};
    for (size_t i = 0; i < COUNT_OF(result.at); i++)
        result.at[i] = isnan(over.at[i]) ? result.at[i] : over.at[i];
    return result.servo;
}

/* The firmware sets a share of the supply, so all that it asks for scales with that. */
struct servo servo_at_supply(const struct servo *servo, double voltage)
{
    struct servo scaled = *servo;
    double share = voltage / servo->voltage;
    scaled.stiffness *= share;
    scaled.derivative *= share;
    scaled.min_drive *= share;
    scaled.stall_torque *= share;
    scaled.free_speed *= share;
    scaled.voltage = voltage;
    return scaled;
}

struct servo servo_of_type(const struct servo_type *type, int gain, double voltage)
{
    if (!type->gain)
        return type->servo;
    struct servo servo = servo_at_supply(&type->servo, voltage);
    servo.stiffness *= (double)(gain ? gain : type->factory_gain) / type->gain;
    return servo;
}
