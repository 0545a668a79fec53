/* Writes the log of an arm's trial, record by record. */
#pragma once

#include "log/log_writer.h"
#include "log/outcome.h"

/* For pictures: [{"at", "height_m", "fill_m", and "wall" or "length_m" and "width_m"}]. */
json_t *vessels_json(const struct payload *payload);

/* Adds the topics and the scene to the request. NULL on failure. */
struct log_writer *arm_log_create(struct log_request request, const struct rig *rig,
                                  const struct payload *payload, struct error *error);

/* `time` is since the first record, s. */
void arm_log_add(struct log_writer *writer, double time, const struct record *record);

/* With the figures so far, so that a log that is cut short still has them. */
void arm_log_checkpoint(struct log_writer *writer, double time, struct figures figures,
                        double first_motion);
