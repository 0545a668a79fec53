/* What the log of an arm's trial holds, besides its signals: all that a replay needs, by name. */
#pragma once

#include <jansson.h>

#include "base/field.h"
#include "log/record.h"

/* In the order in which one tick writes them. The knots and segments are of a command's plan. */
enum {
    TOPIC_KNOT,    /* struct knot */
    TOPIC_SEGMENT, /* struct knot_segment */
    TOPIC_COMMAND, /* struct command */
    TOPIC_IMU,     /* struct imu_sample */
    TOPIC_TICK,    /* struct record */
    INPUT_TOPICS,
    TOPIC_SIGNALS = INPUT_TOPICS,
    TOPIC_FIGURES,
    TOPICS
};

extern const struct topic input_topics[INPUT_TOPICS];

/* What a trial inherits, as {"name": [values]}; and back, into a new controller. */
json_t *start_json(const struct control *control);
void start_from_json(struct control *control, const json_t *start);
