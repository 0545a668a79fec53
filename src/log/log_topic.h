/* A topic as a log itself defines it. */
#pragma once

#include "base/field.h"

struct log_topic {
    struct topic topic; /* offsets count from the first field after the timestamp */
    size_t size;        /* of those fields, bytes */
    char *text;         /* holds the names */
};

/* From a ULog format, "name:uint64_t timestamp;float wave_mm;". False if it is not one of ours. */
bool log_topic_parse(struct log_topic *topic, const void *format, size_t size);
void log_topic_free(struct log_topic *topic);
