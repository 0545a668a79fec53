#include "control/fault.h"

#include <stdio.h>

#include "control/sensors.h"

/* A message reads: [JOINT] seen [VALUE unit] at TIME; outcome. Remedy, then run reset. */
struct wording {
    const char *name, *seen;
    double scale; /* of the value, in SI for each `unit`; 0 to leave it out */
    const char *unit, *outcome, *remedy;
};

static const char holding[] = "the arm is holding";
static const char others[] = "the other joints are holding";

static const struct wording wordings[FAULT_CAUSES] = {
    [FAULT_NONE] = {"none", "", 0, "", "", ""},
    [FAULT_LOG] = {"log", "The trial's log could not be written", 0, "", holding,
                   "Free some space on its disk, or use a faster one"},
    [FAULT_ENABLE] = {"enable", "The arm did not take torque", 0, "", "nothing has moved",
                      "Check its power, cables and calibration"},
    [FAULT_FOLLOWING] = {"following", "was", DEGREE, " deg from where it should be", holding,
                         "Look for an obstacle, too heavy a load or a loose horn"},
    [FAULT_RANGE] = {"range", "was outside its range, at", DEGREE, " deg,", holding,
                     "Support the arm, disable it, and move the joint back or check its "
                     "calibration"},
    [FAULT_SPEED] = {"speed", "was turning too fast, at", 1, " rad/s,", holding,
                     "Check whether it was pushed or its encoder slips"},
    [FAULT_TILT] = {"tilt", "The cup was", DEGREE, " deg from its planned tilt", holding,
                    "Check the grip, the wrist and the gains"},
    [FAULT_SPILL] = {"spill", "The wave may have come", 0.01, " % of the way to the rim", holding,
                     "Let the liquid settle, and slow the move or fill the cup less"},
    [FAULT_DISAGREEMENT] = {"disagreement", "The IMU and the joints differed by", DEGREE,
                            " deg about the cup's tilt", holding,
                            "Check whether the cup or the IMU has slipped, or run \"spillrig "
                            "calibrate\""},
    [FAULT_JOINT_SILENT] = {"joint_silent", "stopped answering", 0, "", others, "Check its cable"},
    [FAULT_JOINT_FROZEN] = {"joint_frozen", "kept giving the same reading over", DEGREE,
                            " deg of travel", holding,
                            "Check its encoder, and that nothing blocks it"},
    [FAULT_JAM] = {"jam", "did not turn when told to go", DEGREE, " deg", others,
                   "Clear what blocks it"},
    [FAULT_LIMP] = {"limp", "lost its torque", 0, "", "any joint that still has torque is holding",
                    "Support the arm and check its power supply"},
    [FAULT_ALARM] = {"alarm", "raised", 0, "", others, "Check its load, supply and temperature"},
    [FAULT_VOLTAGE] = {"voltage", "had a supply of", 1, " V", holding,
                       "Check the power supply and its leads against the servos' rating"},
    [FAULT_TEMPERATURE] = {"temperature", "reached", 1, " deg C", holding,
                           "Take the load off it and let it cool"},
    [FAULT_ARM_FRAMES] = {"arm_frames", "The arm's bus was losing too many frames", 0, "", holding,
                          "Check its cables and supply, or lower the rate"},
    [FAULT_ARM_UNPLUGGED] = {"arm_unplugged", "The arm's adapter was unplugged", 0, "",
                             "the servos hold their last goals", "Plug it back in"},
    [FAULT_IMU_SILENT] = {"imu_silent", "The IMU stopped sending current samples", 0, "", holding,
                          "Check its cable"},
    [FAULT_IMU_FROZEN] = {"imu_frozen", "The IMU kept sending the same sample while the cup moved",
                          0, "", holding, "Switch it off and on"},
    [FAULT_IMU_FRAMES] = {"imu_frames", "The IMU's line was losing too many frames", 0, "", holding,
                          "Check its cable and baud rate"},
    [FAULT_IMU_UNPLUGGED] = {"imu_unplugged", "The IMU's adapter was unplugged", 0, "", holding,
                             "Plug it back in"},
    [FAULT_DEADLINE] = {"deadline", "The control loop had missed", 0.001, " ms of ticks", holding,
                        "Run \"spillrig latency\" to see what rate this machine can hold"},
    [FAULT_GRIP] = {"grip", "The jaws lost the cup", 0, "", holding,
                    "Run \"spillrig release\" and clear up"},
    [FAULT_ARM_SILENT] = {"arm_silent", "Every servo stopped answering", 0, "",
                          "any that has power holds its last goal",
                          "Check their supply and the first one's cable"},
    [FAULT_JOINT_LEAP] = {"joint_leap", "seemed to leap", DEGREE, " deg", holding,
                          "Check its encoder and horn, or whether it was knocked"},
    [FAULT_SHOCK] = {"shock", "The cup felt a jolt of", GRAVITY, " g", holding,
                     "Look for what it hit, or check the IMU"},
    [FAULT_CONTROLLER] = {"controller", "got no usable goal from the controller", 0, "", holding,
                          "Keep its goals finite, in range and within the joint's speed limit"},
    [FAULT_OVERRUN] = {"controller_overrun", "The controller's tick took over half a period", 0, "",
                       holding, "Move its slow work out of the tick, or lower the rate"},
    [FAULT_MISSED_GRIP] = {"missed_grip", "The grip missed: the jaws closed on nothing", 0, "",
                           holding, "Stand the cup at its place, or teach that again"},
    [FAULT_NO_TABLE] = {"no_table", "The cup met no table, and would have dropped,", 0, "",
                        "the arm is holding it", "Check workspace.table and the place"},
    [FAULT_JAWS] = {"jaws", "The jaws did not finish moving", 0, "", holding,
                    "Check the gripper's servo and its cable"},
};

const char *fault_name(size_t cause)
{
    return cause < FAULT_CAUSES ? wordings[cause].name : NULL;
}

/* What the cup or a joint does, as opposed to what has failed. */
static bool is_symptom(enum fault_cause cause)
{
    return cause == FAULT_SPILL || cause == FAULT_SHOCK || cause == FAULT_TILT ||
           cause == FAULT_FOLLOWING || cause == FAULT_SPEED || cause == FAULT_JOINT_LEAP;
}

bool fault_explains(enum fault_cause cause, enum fault_cause seen)
{
    if (seen == FAULT_NONE || (seen == FAULT_JOINT_FROZEN && cause == FAULT_JAM))
        return true;
    bool lost_power = cause == FAULT_LIMP || cause == FAULT_ALARM || cause == FAULT_VOLTAGE ||
                      cause == FAULT_JOINT_SILENT || cause == FAULT_ARM_SILENT;
    return is_symptom(seen) && (lost_power || cause == FAULT_DEADLINE);
}

static const char *alarm_name(double bits)
{
    static const struct {
        unsigned bit;
        const char *name;
    } alarms[] = {{ALARM_RESTARTED, "restart"},    {ALARM_WATCHDOG, "bus watchdog"},
                  {ALARM_OVERLOAD, "overload"},    {ALARM_TEMPERATURE, "temperature"},
                  {ALARM_VOLTAGE, "voltage"},      {ALARM_ENCODER, "encoder"},
                  {ALARM_ELECTRICAL, "electrical"}};
    for (size_t i = 0; i < COUNT_OF(alarms); i++)
        if ((unsigned)clamp(bits, 0, UINT16_MAX) & alarms[i].bit)
            return alarms[i].name;
    return "hardware";
}

void fault_describe(const struct fault *fault, const struct rig *rig, double origin, char *text,
                    size_t size)
{
    if (fault->cause == FAULT_NONE || !fault_name(fault->cause)) {
        snprintf(text, size, "%s", fault->cause == FAULT_NONE ? "" : "A fault of an unknown kind.");
        return;
    }
    const struct wording *words = &wordings[fault->cause];
    char joint[NAME_SIZE + 16] = "", value[96] = "";
    if (fault->joint >= 0 && fault->cause == FAULT_SPILL)
        snprintf(joint, sizeof joint, "Vessel %d: ", fault->joint + 1);
    else if (fault->joint >= 0 && fault->joint < MAX_JOINTS)
        snprintf(joint, sizeof joint, "%s (joint %d) ", rig->robot.links[fault->joint].name,
                 fault->joint + 1);
    if (fault->cause == FAULT_ALARM)
        snprintf(value, sizeof value, " its %s alarm", alarm_name(fault->value));
    else if (words->scale > 0)
        snprintf(value, sizeof value, " %.1f%s", fault->value / words->scale, words->unit);
    snprintf(text, size, "%s%s%s at %.2f s; %s. %s, then run \"spillrig reset\".", joint,
             words->seen, value, fault->time - origin, words->outcome, words->remedy);
}
