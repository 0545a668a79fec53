/* Gives back the records of an arm's trial, as the controller met them. */
#pragma once

#include "log/log_reader.h"
#include "log/topics.h"
#include "plan/plan.h"

struct arm_reader {
    struct log_reader *log;
    const struct topic *signals, *inputs[INPUT_TOPICS];
    struct field_copy copies[INPUT_TOPICS];
    struct plan_knots knots;                     /* of the next plan, so far */
    struct plan *plans[RECORD_COMMANDS_MAX + 1]; /* the latest few, so each outlasts its run */
    size_t plan_count;
    int joint_count;
    const unsigned char *row; /* the last record's fields of `signals` */
};

/* Then log_settings(reader->log) gives the text for settings_from_text(). */
bool arm_reader_open(struct arm_reader *reader, const char *path, struct error *error);

/*
 * Fills in the times, phase, commands, sensors and goals exactly, and leaves the rest zero. In a
 * log of format 1 a command has no plan. False at the end.
 */
bool arm_reader_next(struct arm_reader *reader, struct record *record);

/* False, with its place, if the log was damaged: the records then had a gap. */
bool arm_reader_close(struct arm_reader *reader, struct error *error);
