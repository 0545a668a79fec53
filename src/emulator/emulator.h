/* A virtual rig: the simulated plant behind the devices' wire protocols. */
#pragma once

#include "emulator/emulation.h"

/* Bytes whose last has just crossed a wire. */
struct crossing {
    const char *wire;
    bool to_host;
    const uint8_t *bytes;
    size_t count;
    double time; /* s */
};

struct emulator_request {
    const struct settings_sources *sources;
    const char *directory;
    bool factory;
    const char *leader; /* a file of t,x,y,z for a leader arm to play, or NULL */
    uint64_t seed;
    void (*tap)(void *context, const struct crossing *crossing); /* optional */
    void *context;
};

/* Makes the ports, and last of all DIRECTORY/rig.yaml. NULL on failure. */
struct emulator *emulator_open(const struct emulator_request *request, struct error *error);

/* Serves until `stop_fd` (or -1) can be read, or the provocation "quit". */
void emulator_run(struct emulator *emulator, int stop_fd);

/* Removes the ports and the rig file. */
void emulator_close(struct emulator *emulator);

/* From any other thread or process: has the emulator in `directory` carry out one line. */
bool emulator_provoke(const char *directory, const char *line, struct notes *answer,
                      struct error *error);
