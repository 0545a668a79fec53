/* One servo's model, driven by the goals and loads of a log, to see how well it tells the angles.
 */
#pragma once

#include "study/tuning/servo_log.h"

/* Only doubles, so that two can be compared byte for byte. */
struct servo_model {
    struct servo servo;
    double more_payload;  /* than the log was laid for, kg */
    double bearing_share; /* of the dry friction, which acts on the shaft's side of the play */
};

/* Puts in `miss` the model's angle less each tick's reading, rad; 0 where there is none. */
void servo_replay(const struct servo_log *log, int joint, const struct servo_model *model,
                  double *miss);
