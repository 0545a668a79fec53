/* Drives and IMUs on Modbus RTU or TCP, each described by a map. */
#pragma once

#include <modbus.h>

#include "devices/driver.h"

enum reply {
    REPLY_GOOD,
    REPLY_REFUSED, /* an exception, or an echo that differs */
    REPLY_LOST,    /* missing, late or corrupt */
    REPLY_GONE,    /* the port vanished, or the server takes no connection */
};

/* How often an exchange is made while it is lost: in the loop, and outside it. */
enum { ONCE = 1, PATIENTLY = 3 };

/* One device on a link. */
struct node {
    struct modbus_link *link;
    char label[2 * NAME_SIZE]; /* such as "elbow (unit 3)", for messages */
    int joint;                 /* or -1 for the IMU */
    struct map_values values;  /* for its writes; they hold its address */
};

/* One RTU line or TCP connection, on which a late reply is never taken for a new one. */
struct modbus_link {
    struct device_line line;
    struct node nodes[MAX_JOINTS];
    int count;
    const struct map_device *device;
    double timeout; /* s */
    bool tcp;
    modbus_t *context;
    enum reply reply;                /* to the last request */
    double last_heard;               /* s */
    double asked_at;                 /* when the last request reached the device, s */
    bool reply_is_owed;              /* a request went unanswered, and its reply may yet come */
    bool (*hold)(struct node *node); /* drives only: makes the target the present position */
};

/* The bus time of one exchange, s. */
double modbus_time(const struct bus_place *place, int function, int registers);

/* Begins Modbus on the line's serial port, which is open. */
bool link_attach(struct modbus_link *link);

/* Not for TCP. */
bool link_set_baud(struct modbus_link *link, int baud);

/* Reads into `words`, or writes them. A failure is counted, and worded in the line's error. */
bool node_ask(struct node *node, struct map_request request, uint16_t *words, int tries);

/* The same for a sound reply whose value cannot be right. Gives false. */
bool node_disbelieve(struct node *node);

bool node_write(struct node *node, const struct map_write *write, int tries);
bool node_read(struct node *node, const struct map_field *field, double *value, int tries);
bool node_test(struct node *node, const struct map_test *test, bool *holds, int tries);

/* Each step on every one of `count` nodes before the next step, so that their waits overlap. */
bool nodes_run(struct node *nodes, int count, const struct map_steps *steps);

/* A driver's operations: for the drives of a place, or for the IMU if it has no joints. */
bool link_connect(void *self);
void link_leave(void *self);
bool modbus_set_up(void *self, bool apply, struct notes *changes);
bool modbus_arm_probe(void *self, struct finding *finding);
bool modbus_imu_probe(void *self, struct finding *finding);

const char *modbus_port_of(const struct arm_settings *arm, int joint);

/* The joint's angle where its drive counts zero, rad. */
double modbus_zero_of(const struct arm_settings *arm, const struct rig *rig, int joint);
