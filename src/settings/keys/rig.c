/* The keys of the machine: its geometry, servos, limits, grasp and IMU. */
#include <stdio.h>

#include "settings/settings.h"
#include "settings/urdf.h"

#define RIG(member) AT(struct settings, rig.member)
#define RIG_VECTOR(member) VECTOR(struct settings, rig.member)

static const struct key capsule_keys[] = {
    {"from", VECTOR(struct capsule, from), ANY_LENGTH, .help = "One end of its axis"},
    {"to", VECTOR(struct capsule, to), ANY_LENGTH, .help = "The other end"},
    {"radius", AT(struct capsule, radius), UNIT_LENGTH, 0, 5, .help = "Its radius"},
    {0},
};

/* A struct chain_dh begins with a struct chain_joint, so the two tables share these rows. */
// clang-format off
#define LINK_ROWS                                                                                  \
    {"name", AT(struct chain_joint, name), .help = "The joint's name, for messages"},              \
    {"lower", AT(struct chain_joint, lower), ANY_ANGLE, "-180 deg",                                \
     .help = "Lower end of the joint's range"},                                                    \
    {"upper", AT(struct chain_joint, upper), ANY_ANGLE, "180 deg",                                 \
     .help = "Upper end of the joint's range"},                                                    \
    {"mass", AT(struct chain_joint, mass), UNIT_MASS, 0, 1e4,                                      \
     .help = "Mass of the link that the joint turns"},                                             \
    {"centre", VECTOR(struct chain_joint, centre), ANY_LENGTH,                                     \
     .help = "Its centre of mass, in its own frame"},                                              \
    {"inertia", VECTOR(struct chain_joint, inertia), UNIT_INERTIA, -1e4, 1e4,                      \
     .help = "Its inertia about that centre: xx, yy, zz, xy, xz, yz"},                             \
    {"capsules", ARRAY(struct chain_joint, capsules, capsule_count), .keys = capsule_keys,         \
     .help = "That enclose the link, in the same frame; else guessed"},                            \
    {"guess_shape", AT(struct chain_joint, guess_shape),                                           \
     .help = "Add guessed capsules to those, as for a URDF's mesh"},                               \
    {"speed", AT(struct chain_joint, speed), UNIT_ANGULAR_SPEED, 0, RATING_MAX, NONE_IS(0),        \
     .help = "The maker's limit, which caps joint_limits.speed"},                                  \
    {"effort", AT(struct chain_joint, effort), UNIT_TORQUE, 0, RATING_MAX, NONE_IS(0),             \
     .help = "The maker's limit, which caps the joint's torque"}
// clang-format on

static const struct key joint_keys[] = {
    LINK_ROWS,
    {"xyz", VECTOR(struct chain_joint, xyz), ANY_LENGTH,
     .help = "The joint's place in the link before it"},
    {"rpy", VECTOR(struct chain_joint, rpy), ANY_ANGLE,
     .help = "Its frame's roll, pitch and yaw there, as in URDF"},
    {"axis", VECTOR(struct chain_joint, axis), UNIT_NONE, -1, 1, "0, 0, 1",
     .help = "The direction it turns about, in that frame"},
    {0},
};

static const struct key dh_keys[] = {
    LINK_ROWS,
    {"theta", AT(struct chain_dh, theta), ANY_ANGLE,
     .help = "Turn about z, added to the joint's angle"},
    {"d", AT(struct chain_dh, d), ANY_LENGTH, .help = "Then a shift along z"},
    {"a", AT(struct chain_dh, a), ANY_LENGTH, .help = "Then a shift along x"},
    {"alpha", AT(struct chain_dh, alpha), ANY_ANGLE, .help = "Then a turn about x"},
    {0},
};

static const struct key urdf_keys[] = {
    {"file", AT(struct settings, chain.urdf), .required = true, .is_path = true,
     .help = "The URDF file"},
    {"tool", AT(struct settings, chain.urdf_tool),
     .help = "The link that holds the cup; by default the end of the arm"},
    {0},
};

static void use_dh(void *record)
{
    chain_from_dh(&((struct settings *)record)->chain);
}

static bool use_urdf(void *record, struct error *error)
{
    struct chain *chain = &((struct settings *)record)->chain;
    if (!*chain->urdf)
        return FAIL(error, STATUS_BAD_INPUT, "urdf needs a file.");
    return urdf_load(chain, chain->urdf, chain->urdf_tool, error);
}

static const struct key keys[] = {
    {"rig_name", RIG(name), .help = "The rig's name; a rig file calls it `name`"},
    {"rate", RIG(rate), UNIT_FREQUENCY, 20, 1000, "100 Hz", .help = "Rate of the control tick"},
    {"exact", RIG(exact), .preset = "false",
     .help = "Simulated joints reach each goal exactly, and `servos` does not apply"},
    {"joints", ARRAY(struct settings, chain.joints, chain.joint_count), .keys = joint_keys,
     .help = "The revolute joints, five to eight, from the base out"},
    {"tool.xyz", VECTOR(struct settings, chain.tool_xyz), ANY_LENGTH,
     .help = "The tool's place in the last link"},
    {"tool.rpy", VECTOR(struct settings, chain.tool_rpy), ANY_ANGLE,
     .help = "Its roll, pitch and yaw there"},
    {"dh", ARRAY(struct settings, chain.dh, chain.dh_count), .keys = dh_keys, .input_only = true,
     .then = use_dh,
     .help = "Sets `joints` and `tool` from standard Denavit-Hartenberg parameters"},
    {"urdf", .keys = urdf_keys, .input_only = true, .then_try = use_urdf,
     .help = "Sets `joints` and `tool` from a URDF file"},

    {"joint_limits.speed", EACH(struct settings, rig.robot.limits.speed), UNIT_ANGULAR_SPEED, 0.01,
     20, "1 rad/s", .help = "Most speed that a plan may ask of a joint"},
    {"joint_limits.accel", EACH(struct settings, rig.robot.limits.accel), UNIT_ANGULAR_ACCEL, 0.01,
     1000, "5 rad/s^2", .help = "Most acceleration"},
    {"joint_limits.jerk", EACH(struct settings, rig.robot.limits.jerk), UNIT_ANGULAR_JERK, 0.1, 1e6,
     "50 rad/s^3", .help = "Most jerk"},

    {"grasp.offset", RIG_VECTOR(grasp.offset), UNIT_LENGTH, -1, 1,
     .help = "The gripped point on the cup's axis, in the tool's frame"},
    {"grasp.rotation", RIG_VECTOR(grasp.rotation), ANY_ANGLE,
     .help = "Roll, pitch and yaw of the cup in the tool's frame; its z is up"},
    {"grasp.level", RIG(grasp.level), UNIT_SHARE, 0, 3, "0.5",
     .help = "Where the cup is gripped, as a share of its fill; 1 is the surface"},
    {"grasp.cup_mass", RIG(grasp.cup_mass), UNIT_MASS, 0, 5, "30 g",
     .help = "Mass of the empty cup"},
    {"grasp.extra_mass", RIG(grasp.extra_mass), UNIT_MASS, -5, 5, "0",
     .help = "Mass at the gripped point beyond cup and liquid"},

    {"imu.fitted", RIG(imu.fitted), .preset = "false",
     .help = "Whether there is an IMU on the cup; without one, tilt comes from the joints"},
    {"imu.offset", RIG_VECTOR(imu.offset), UNIT_LENGTH, -1, 1,
     .help = "The IMU's place from the gripped point, in the cup's axes"},
    {"imu.rotation", RIG_VECTOR(imu.rotation), ANY_ANGLE,
     .help = "Roll, pitch and yaw of its axes in the cup's"},
    {"imu.gyro_bias", RIG_VECTOR(imu.gyro_bias), UNIT_ANGULAR_SPEED, -0.5, 0.5,
     .help = "Subtracted from each gyro reading"},
    {"imu.accel_bias", RIG_VECTOR(imu.accel_bias), UNIT_ACCEL, -3, 3,
     .help = "Subtracted from each accelerometer reading"},
    {"imu.delay", RIG(imu.delay), UNIT_TIME, 0, 0.2, "0", .help = "Delay of its own filter"},
    {"imu.rate", RIG(imu.rate), UNIT_FREQUENCY, 10, 1000, "200 Hz",
     .help = "Its samples each second"},

    {"ready", JOINT_VECTOR(struct settings, rig.ready), ANY_ANGLE,
     .help = "Joint angles for loading, with the cup upright; plans keep its bend of the elbow"},
    {"park", JOINT_VECTOR(struct settings, rig.park), ANY_ANGLE,
     .help = "Joint angles of the folded rest, where torque may go off"},
    {0},
};

static bool check_chain(struct chain *chain, struct key_origins *origins)
{
    if (chain->joint_count > 0 && chain->joint_count < MIN_JOINTS)
        return KEY_FAIL(origins, chain->joints,
                        "has %d, but it takes %d to %d to place and aim a cup.", chain->joint_count,
                        MIN_JOINTS, MAX_JOINTS);
    double length = 0;
    for (int j = 0; j < chain->joint_count; j++) {
        struct chain_joint *joint = &chain->joints[j];
        if (!*joint->name)
            snprintf(joint->name, sizeof joint->name, "joint%d", j + 1);
        if (joint->file_lower < joint->file_upper) {
            joint->lower = greater(joint->lower, joint->file_lower);
            joint->upper = lesser(joint->upper, joint->file_upper);
        }
        if (joint->lower >= joint->upper)
            return KEY_FAIL(origins, joint->lower, "must be below the joint's upper end, %s.",
                            unit_rounded(joint->upper, UNIT_ANGLE).text);
        if (vec3_length(joint->axis) < 1e-6)
            return KEY_FAIL(origins, joint->axis, "has no direction.");
        if (joint->inertia[0] < 0 || joint->inertia[1] < 0 || joint->inertia[2] < 0)
            return KEY_FAIL(origins, joint->inertia, "cannot be negative in xx, yy or zz.");
        length += j ? vec3_length(joint->xyz) : 0;
    }
    return length > 0 || KEY_FAIL(origins, chain->joints,
                                  "must be given, with each joint's xyz. Or give dh or "
                                  "urdf, or start the rig file from another with \"base: so101\".");
}

static bool check_pose(const struct rig *rig, const double (*pose)[MAX_JOINTS],
                       struct key_origins *origins)
{
    int j = robot_outside_range(&rig->robot, *pose);
    if (j < 0)
        return true;
    const struct link *link = &rig->robot.links[j];
    return KEY_FAIL(origins, *pose, "has %s at %s, outside its range of %s to %s.", link->name,
                    unit_rounded((*pose)[j], UNIT_ANGLE).text,
                    unit_rounded(link->lower, UNIT_ANGLE).text,
                    unit_rounded(link->upper, UNIT_ANGLE).text);
}

static bool check_masses(const struct settings *settings, struct key_origins *origins)
{
    const struct chain *chain = &settings->chain;
    double mass = 0;
    for (int j = 0; j < chain->joint_count; j++)
        mass += chain->joints[j].mass;
    return mass > 0 || settings->rig.exact || !*chain->found.tool ||
           KEY_FAIL(origins, chain->urdf,
                    "has no masses, so the load on the servos is unknown. Give each link an "
                    "<inertial>, or set joints.N.mass and joints.N.centre. To plan the motion "
                    "alone, set exact: true.");
}

/* The stricter of the maker's limit and the rig's holds. */
static void cap_speeds(const struct chain *chain, struct robot *robot)
{
    const double least = 0.01; /* rad/s, that joint_limits.speed takes */
    for (int j = 0; j < chain->joint_count; j++)
        if (chain->joints[j].speed > 0)
            robot->limits.speed[j] = clamp(chain->joints[j].speed, least, robot->limits.speed[j]);
}

static bool finish(struct settings *settings, struct key_origins *origins)
{
    if (!check_chain(&settings->chain, origins))
        return false;
    chain_build(&settings->chain, &settings->rig);
    cap_speeds(&settings->chain, &settings->rig.robot);
    rig_hold(&settings->rig, &settings->profile.payload, true);
    const struct rig *rig = &settings->rig;
    return check_masses(settings, origins) && check_pose(rig, &rig->ready, origins) &&
           check_pose(rig, &rig->park, origins);
}

const struct key_section rig_section = {"Rig", keys, finish};
