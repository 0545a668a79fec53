/* Writes the log of an arm's trial, record by record. */
#pragma once

#include "log/log_writer.h"
#include "trial/judge.h"

/* For pictures: [{"at", "height_m", "fill_m", and "wall" or "length_m" and "width_m"}]. */
json_t *vessels_json(const struct payload *payload);

/* Adds the topics and the scene to the request. NULL on failure. */
struct log_writer *arm_log_create(struct log_request request, const struct rig *rig,
                                  const struct payload *payload, struct error *error);

/* The judge has seen this record already. */
void arm_log_add(struct log_writer *writer, const struct record *record, const struct judge *judge);
