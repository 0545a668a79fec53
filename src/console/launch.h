/* The choices with which a trial is started: its profile, strategy, cup, fill and repeats. */
#pragma once

#include <jansson.h>

enum launch_field { LAUNCH_STRATEGY, LAUNCH_CUP, LAUNCH_FILL, LAUNCH_REPEATS, LAUNCH_FIELDS };

/* Starts as all zeros, and keeps its choices from one trial to the next. */
struct launch {
    json_t *profiles; /* names and paths to pick from */
    int profile, field;
    int picks[LAUNCH_FIELDS]; /* 0 leaves it to the profile, or is one trial */
};

struct launch_text {
    const char *label;
    char value[64];
};

/* Lists the shipped examples, then the YAML files here. */
void launch_open(struct launch *launch);

/* One step on or back in the present field. */
void launch_change(struct launch *launch, int way);

struct launch_text launch_text(const struct launch *launch, enum launch_field field);

/* For the daemon. */
json_t *launch_request(const struct launch *launch);
