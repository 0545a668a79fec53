/* What the log of an arm's trial holds for each tick. */
#pragma once

#include "log/signals.h"

/* A tick's commands and IMU samples come before its TOPIC_TICK, and its signals after. */
enum { TOPIC_SIGNALS, TOPIC_TICK, TOPIC_IMU, TOPIC_COMMAND, TOPIC_FIGURES, TOPICS };

/* The exact values that go into the controller and come out of it. */
extern const struct topic tick_topic;    /* of a struct record */
extern const struct topic imu_topic;     /* of a struct imu_sample */
extern const struct topic command_topic; /* of a struct command */

/* The names of attachments. Both are memory as it lies, which only the same build can use. */
#define ATTACHED_CONTROL "control" /* the struct control before the first tick, deflated */
#define ATTACHED_PLAN "plan"       /* of the next command to run one */

/* Changes whenever the controller's source does. The build makes it. */
extern const char controller_fingerprint[];
