/* Drives and IMUs on Modbus RTU or TCP, each described by a map. */
#pragma once

#include "devices/driver.h"

bool modbus_arm_probe(struct serial *serial, struct finding *finding);
bool modbus_imu_probe(struct serial *serial, struct finding *finding);

/* For the drives of a place, or for the IMU if it has no joints. */
bool modbus_setup(const struct bus_place *place, bool apply, struct notes *changes,
                  struct error *error);

const char *modbus_port_of(const struct arm_settings *arm, int joint);

/* The joint's angle where its drive counts zero, rad. */
double modbus_zero_of(const struct arm_settings *arm, const struct rig *rig, int joint);
