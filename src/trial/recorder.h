/* Turns a trial's records into its log and its outcome. It may wait for the disk. */
#pragma once

#include "log/outcome.h"
#include "log/record.h"
#include "settings/settings.h"

struct recorder;

/* With neither `path` nor `directory` there is no log, only the outcome. */
struct recorder_request {
    const struct settings *settings; /* must last until recorder_finish() */
    enum plant_kind plant;
    uint64_t seed;
    struct controller_label controller;
    const char *path;      /* the log's file, which must not exist */
    const char *directory; /* or where to make one under a new id */
    bool offline;          /* nothing real is lost in a power cut, so never wait for the disk */
};

/* NULL if the log cannot be made, which refuses the trial. */
struct recorder *recorder_open(const struct recorder_request *request, struct error *error);

/* The controller's state just before the first record. */
void recorder_start(struct recorder *recorder, const struct control *start);

/* False once the log cannot be written; the figures go on being counted. */
bool recorder_add(struct recorder *recorder, const struct record *record);

/* Judges the trial, ends the log and frees the recorder. */
void recorder_finish(struct recorder *recorder, struct outcome *outcome);
