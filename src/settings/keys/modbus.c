/* The keys of Modbus lines, and of the maps that describe drives and IMUs. */
#include "settings/settings.h"

/* Each in the order of its enum. */
static const char *const types[] = {"uint16", "int16", "uint32", "int32", "int48", "float32", NULL};
static const char *const holds[] = {"required", "optional", NULL};
static const char *const parities[] = {"none", "even", "odd", NULL};
static const char *const alarm_kinds[] = {"voltage", "temperature", "overload",
                                          "encoder", "electrical",  NULL};

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses)
#define WORD_OR_NONE UNIT_NONE, 0, 0xFFFF, NONE_IS(MAP_NONE), .preset = "none"

/* `in` leads from the struct to the part that these rows describe, such as "test.field.". */
#define FIELD_KEYS(owner, in)                                                                      \
    {"holding", AT(owner, in holding), WORD_OR_NONE,                                               \
     .help = "First register of the request, read with function 3"},                               \
    {"input", AT(owner, in input), WORD_OR_NONE, .help = "Or read with function 4"},               \
    {"count", AT(owner, in count), UNIT_NONE, 0, MAP_READ_MAX,                                     \
     .help = "Registers in the request; 0 for as many as the value needs"},                        \
    {"offset", AT(owner, in offset), UNIT_NONE, 0, MAP_READ_MAX,                                   \
     .help = "Registers before the value"},                                                        \
    {"type", AT(owner, in type), .choices = types, .help = "Of the value"},                        \
    {"low_first", AT(owner, in low_first), .help = "Its low word comes first"}

#define TEST_KEYS(owner, in)                                                                       \
    FIELD_KEYS(owner, in field.),                                                                  \
    {"mask", AT(owner, in mask), UNIT_NONE, 1, 0xFFFF, "0xFFFF", .help = "The bits that count"},   \
    {"is", AT(owner, in is), WORD_OR_NONE, .help = "True if they equal this"},                     \
    {"is_not", AT(owner, in is_not), WORD_OR_NONE, .help = "Or if they differ"},                   \
    {"what", AT(owner, in what), .help = "For messages"}

#define STEPS_KEY(name, owner, member, text)                                                       \
    {name, ARRAY(owner, member.items, member.count), .keys = step_keys, .tagged = true,            \
     .help = text}

#define DEVICE_KEYS(owner)                                                                         \
    {"name", AT(owner, device.name), .help = "Of the family"},                                     \
    {"turnaround", AT(owner, device.turnaround), UNIT_TIME, 0, 0.1, "2 ms",                        \
     .help = "From the end of a request to its reply"},                                            \
    {"silence", AT(owner, device.silence), UNIT_TIME, 0, 0.1, "standard", .word = "standard",      \
     .word_value = NAN, .help = "Before each request"},                                            \
    STEPS_KEY("start", owner, device.start, "Steps when the port is opened"),                      \
    {"setup", AT(owner, device.setup), .keys = setup_keys,                                         \
     .help = "What \"spillrig setup\" does"}

#define LINE_KEYS(name, in)                                                                        \
    {name "parity", AT(struct settings, in parity), .choices = parities,                           \
     .help = "Of the serial line"},                                                                \
    {name "stop_bits", AT(struct settings, in stop_bits), UNIT_NONE, 1, 2, "1",                    \
     .help = "Of the serial line"},                                                                \
    {name "timeout", AT(struct settings, in timeout), UNIT_TIME, 0.001, 1, "20 ms",                \
     .help = "How late a reply may be"}
// NOLINTEND(bugprone-macro-parentheses)

static const struct key field_keys[] = {FIELD_KEYS(struct map_field, ), {0}};
static const struct key test_keys[] = {TEST_KEYS(struct map_test, ), {0}};

static const struct key expect_keys[] = {
    TEST_KEYS(struct map_step, test.),
    {"within", AT(struct map_step, time), UNIT_TIME, 0, 10, .help = "How long to go on asking"},
    {0}};

static const struct key write_keys[] = {
    {"register", AT(struct map_write, address), WORD_OR_NONE, .help = "The first one written"},
    {"words", ARRAY(struct map_write, words.items, words.count),
     .help = "Numbers, and names such as position_high, position_low and speed"},
    {"multiple", AT(struct map_write, multiple), .help = "Function 16 even for one word"},
    {0}};

static const struct key step_keys[] = {
    [MAP_WRITE] = {"write", AT(struct map_step, write), .keys = write_keys,
                   .help = "Write registers, and check the echo"},
    [MAP_WAIT] = {"wait", AT(struct map_step, time), UNIT_TIME, 0, 10, .help = "Pause"},
    [MAP_EXPECT] = {"expect", .keys = expect_keys, .help = "Fail unless a test holds"},
    [MAP_HOLD] = {"hold", AT(struct map_step, hold), .choices = holds,
                  .help = "Make the present position the target; optional if it may be refused"},
    {0}};

static const struct key baud_keys[] = {
    {"baud", AT(struct map_baud, baud), UNIT_NONE, 300, 4e6, .required = true, .help = "bit/s"},
    {"code", AT(struct map_baud, code), WORD_OR_NONE, .help = "What baud_register takes for it"},
    {0}};

static const struct key setting_keys[] = {
    {"holding", AT(struct map_setting, address), WORD_OR_NONE, .help = "The register"},
    {"is", AT(struct map_setting, value), WORD_OR_NONE, .help = "What it must hold"},
    {"from", AT(struct map_setting, from), WORD_OR_NONE, .help = "Change it only if it holds this"},
    {"what", AT(struct map_setting, what), .help = "Shown with the change"},
    {0}};

static const struct key setup_keys[] = {
    {"wake", ARRAY(struct map_setup, wake.items, wake.count),
     .help = "Bytes that switch Modbus on; also unit and sum"},
    {"bauds", ARRAY(struct map_setup, bauds, baud_count), .keys = baud_keys,
     .help = "At which to look for the device"},
    {"baud_register", AT(struct map_setup, baud_register), WORD_OR_NONE, .help = "Sets the baud"},
    {"settings", ARRAY(struct map_setup, settings, setting_count), .keys = setting_keys,
     .help = "Registers that are read, and written where they differ"},
    STEPS_KEY("before", struct map_setup, before, "Steps before any change, such as an unlock"),
    STEPS_KEY("after", struct map_setup, after, "Steps after, such as a save"),
    {"note", AT(struct map_setup, note), .help = "Shown with the changes"},
    {0}};

static const struct key alarm_keys[] = {
    {"code", AT(struct map_alarm, code), UNIT_NONE, 0, 0xFFFF, .required = true,
     .help = "The value of the alarm register"},
    {"kind", AT(struct map_alarm, kind), .choices = alarm_kinds, .required = true,
     .help = "Of alarm"},
    {"what", AT(struct map_alarm, what), .help = "For messages"},
    {0}};

#define DRIVE(member) AT(struct drive_map, member)

static const struct key drive_keys[] = {
    DEVICE_KEYS(struct drive_map),
    {"target", DRIVE(target), .keys = write_keys, .help = "The write that starts a move"},
    {"target_counts", DRIVE(target_counts), UNIT_NONE, -1e9, 1e9,
     .help = "Of a target, in a turn of the motor; negative if they run backwards"},
    {"speed_unit", DRIVE(speed_unit), UNIT_ANGULAR_SPEED, 1e-9, 1e3, "1 rpm",
     .help = "The motor's speed for a speed word of 1"},
    {"top_speed", DRIVE(top_speed), UNIT_NONE, 1, 2e9, "3000", .help = "The highest speed word"},
    {"position", DRIVE(position), .keys = field_keys, .help = "The measured position"},
    {"position_counts", DRIVE(position_counts), UNIT_NONE, -1e9, 1e9,
     .help = "Of that, in a turn of the motor; negative if they run backwards"},
    {"commanded", DRIVE(commanded), .keys = field_keys,
     .help = "The drive's own goal, in a target's counts"},
    {"enabled", DRIVE(enabled), .keys = test_keys, .help = "True under torque"},
    {"moving", DRIVE(moving), .keys = test_keys, .help = "True on the way to a target"},
    {"fault", DRIVE(fault), .keys = test_keys, .help = "True during an alarm"},
    {"restarted", DRIVE(restarted), .keys = test_keys,
     .help = "True once the drive has lost what the start steps set"},
    {"fault_kind", DRIVE(fault_kind), .preset = "electrical", .choices = alarm_kinds,
     .help = "Of an alarm that is not listed"},
    {"alarm", DRIVE(alarm), .keys = field_keys, .help = "The alarm's code"},
    {"alarms", ARRAY(struct drive_map, alarms, alarm_count), .keys = alarm_keys,
     .help = "What the codes mean"},
    STEPS_KEY("watchdog", struct drive_map, watchdog, "Steps that set the drive's watchdog"),
    STEPS_KEY("enable", struct drive_map, enable, "Steps that switch torque on"),
    STEPS_KEY("disable", struct drive_map, disable, "Steps that switch torque off"),
    STEPS_KEY("stop", struct drive_map, stop, "Steps that end a move and hold"),
    STEPS_KEY("reset", struct drive_map, reset, "Steps that clear an alarm"),
    {0}};

static const struct key imu_keys[] = {
    DEVICE_KEYS(struct imu_map),
    {"accel", AT(struct imu_map, accel), .keys = field_keys,
     .help = "The accelerometer's x, which y and z follow"},
    {"accel_unit", AT(struct imu_map, accel_unit), UNIT_ACCEL, -100, 100,
     .help = "Of a value of 1"},
    {"gyro", AT(struct imu_map, gyro), .keys = field_keys, .help = "The gyro's x"},
    {"gyro_unit", AT(struct imu_map, gyro_unit), UNIT_ANGULAR_SPEED, -100, 100,
     .help = "Of a value of 1"},
    {0}};

static const struct key keys[] = {
    {"arm.modbus.ports", EACH(struct settings, devices.arm.modbus.ports), .preset = SHARED_PORT,
     .help = "Each drive's port, or \"shared\" for arm.port"},
    LINE_KEYS("arm.modbus.", devices.arm.modbus.line.),
    {"arm.modbus.gear", EACH(struct settings, devices.arm.modbus.gear), UNIT_NONE, -1e4, 1e4, "1",
     .help = "Motor turns in one turn of the joint; negative to reverse"},
    {"arm.modbus.zero", EACH(struct settings, devices.arm.modbus.zero), ONE_TURN, "park",
     .word = "park", .word_value = NAN, .help = "The joint's angle where the drive counts zero"},
    {"arm.modbus.map", AT(struct settings, devices.arm.modbus.map), .keys = drive_keys,
     .folder = "devices/modbus/drives/", .help = "The drives' registers"},
    LINE_KEYS("imu.modbus.", devices.imu.modbus.line.),
    {"imu.modbus.map", AT(struct settings, devices.imu.modbus.map), .keys = imu_keys,
     .folder = "devices/modbus/imus/", .help = "The IMU's registers"},
    {0}};
// clang-format on

const struct key_section modbus_section = {"Modbus", keys, modbus_check};
