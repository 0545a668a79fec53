/* What the emulator's own files share. An emulation needs none of it. */
#pragma once

#include <limits.h>
#include <poll.h>

#include "base/ring.h"
#include "emulator/emulator.h"

enum { WIRES_MAX = RIG_BUSES_MAX + 1, DEVICE_LEADER = DEVICES };

struct emulator {
    struct world world; /* first, so that a world leads to its emulator */
    struct emulator_request request;
    struct settings settings;
    struct settings_sources written; /* what goes into the rig file */
    int own_sets;                    /* where the overrides begin that are ours to free */
    char directory[PORT_SIZE], path[PATH_MAX];
    int folder, control; /* descriptors; the first holds a lock */
    struct {
        const struct emulation *emulation;
        void *self;
    } devices[DEVICE_LEADER + 1];
    struct wire *wires[WIRES_MAX];
    int wire_count;
    struct ring delayed[MAX_JOINTS]; /* drives that are yet to act */
    struct fault_schedule faults;    /* provoked */
    struct injector injector;        /* of those, between the plant and the devices */
    double peak_wave;                /* since it was last told, m */
    double next_step;                /* s */
    bool quit;
};

void world_open(struct emulator *emulator);
void world_advance(struct emulator *emulator, double now);
bool world_provoke(struct emulator *emulator, const char *line);
void world_close(struct emulator *emulator);

const char *wire_name(const struct wire *wire);
struct pollfd wire_watch(struct wire *wire);
void wire_take(struct wire *wire, double now); /* what its descriptor has */
double wire_due(struct wire *wire);            /* when it next has something to deliver */
void wire_deliver(struct wire *wire, double now);
bool wire_provoke(struct wire *wire, const char *line);
void wire_calm(struct wire *wire); /* undoes every provocation */
void wire_close(struct wire *wire);

/* A fault of the arm or its sensors, or "calm". False if the line is neither. */
bool faults_provoke(struct emulator *emulator, const char *line);

bool remote_open(struct emulator *emulator, struct error *error);
void remote_serve(struct emulator *emulator);
