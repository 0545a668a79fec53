#include "devices/feetech/lerobot.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/text.h"

enum { FILE_SIZE_MAX = 16384, OFFSET_MAX = 2047 };

/* The first of these that is set gives LeRobot's folder of calibrations. */
static void find_root(char root[PORT_SIZE])
{
    static const char *const homes[][2] = {{"HF_LEROBOT_CALIBRATION", ""},
                                           {"HF_LEROBOT_HOME", "/calibration"},
                                           {"HF_HOME", "/lerobot/calibration"},
                                           {"HOME", "/.cache/huggingface/lerobot/calibration"}};
    root[0] = '\0';
    for (size_t i = 0; i < COUNT_OF(homes) && !root[0]; i++) {
        const char *home = getenv(homes[i][0]);
        if (home && *home)
            snprintf(root, PORT_SIZE, "%s%s", home, homes[i][1]);
    }
}

static bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool find_file(const char *name, enum lerobot_role role, char path[PORT_SIZE],
                      struct error *error)
{
    static const char *const folders[][3] = {
        {"robots/so_follower", "robots/so101_follower", "robots/so100_follower"},
        {"teleoperators/so_leader", "teleoperators/so101_leader", "teleoperators/so100_leader"}};
    char root[PORT_SIZE];
    find_root(root);
    snprintf(path, PORT_SIZE, "%s", name);
    if (!is_file(path)) /* beside the rig file, for a service, which sees no user's home */
        snprintf(path, PORT_SIZE, "%s.json", name);
    for (size_t i = 0; i < COUNT_OF(*folders) && !is_file(path); i++)
        snprintf(path, PORT_SIZE, "%s/%s/%s.json", root, folders[role][i], basename(name));
    return is_file(path) || FAIL(error, STATUS_BAD_INPUT,
                                 "%sthere is no file %s, and no robot \"%s\" in %s/%s. Give the "
                                 "path of LeRobot's file, or of a copy that this user can read; or "
                                 "name none, to use the calibration that the servos hold.",
                                 role == LEROBOT_FOLLOWER ? "arm.calibration: " : "", name,
                                 basename(name), root, folders[role][0]);
}

static bool integer_in(const json_t *entry, const char *key, int least, int most, int *value,
                       struct error *error)
{
    const json_t *member = json_object_get(entry, key);
    double number = json_number_value(member);
    if (!json_is_number(member) || number != floor(number) || number < least || number > most)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s must be a whole number from %d to %d. Run lerobot-calibrate again, "
                    "starting with the joint in the middle of its travel.",
                    key, least, most);
    *value = (int)number;
    return true;
}

static bool read_joint(const json_t *file, const char *joint, int id,
                       struct servo_calibration *calibration, struct error *error)
{
    const json_t *entry = json_object_get(file, joint);
    if (!json_is_object(entry))
        return FAIL(error, STATUS_BAD_INPUT, "has no entry \"%s\". %s", joint,
                    json_object_get(file, "motor_names")
                        ? "It is in LeRobot's old format: run lerobot-calibrate again."
                        : "Its entries must have the names of the rig's joints.");
    const int last = TICKS_PER_TURN - 1;
    int its_id = 0;
    if (!integer_in(entry, "id", 0, BROADCAST_ID - 1, &its_id, error) ||
        !integer_in(entry, "homing_offset", -OFFSET_MAX, OFFSET_MAX, &calibration->offset, error) ||
        !integer_in(entry, "range_min", 0, last - 1, &calibration->low, error) ||
        !integer_in(entry, "range_max", calibration->low + 1, last, &calibration->high, error)) {
        error_prefix(error, "%s.", joint);
        return false;
    }
    return its_id == id ||
           FAIL(error, STATUS_BAD_INPUT,
                "gives %s id %d, but the rig gives it id %d. Correct arm.ids.", joint, its_id, id);
}

bool lerobot_parse(const char *text, size_t size, const struct arm_settings *arm,
                   const struct robot *robot, struct servo_calibration calibrations[GRIPPER + 1],
                   struct error *error)
{
    size_t mark = size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    json_error_t why;
    json_auto_t *file = json_loadb(text + mark, size - mark, JSON_REJECT_DUPLICATES, &why);
    if (!file)
        return FAIL(error, STATUS_BAD_INPUT,
                    "line %d: %s. It should be the JSON, in UTF-8, that lerobot-calibrate writes.",
                    why.line, why.text);
    for (int j = 0; j < robot->joint_count; j++)
        if (!read_joint(file, robot->links[j].name, arm->ids[j], &calibrations[j], error))
            return false;
    return !arm->gripper.id ||
           read_joint(file, "gripper", arm->gripper.id, &calibrations[GRIPPER], error);
}

bool lerobot_read(const char *name, enum lerobot_role role, const struct arm_settings *arm,
                  const struct robot *robot, struct servo_calibration calibrations[GRIPPER + 1],
                  struct error *error)
{
    char path[PORT_SIZE];
    size_t size = 0;
    if (!*name || !find_file(name, role, path, error))
        return !*name;
    AUTO_FREE char *text = file_read(path, FILE_SIZE_MAX, &size, error);
    if (!text || lerobot_parse(text, size, arm, robot, calibrations, error))
        return text;
    error_prefix(error, "%s: ", path);
    return false;
}
