#include "plan/brake_curve.h"

void brake_curve_attach(struct brake_curve *curve, const struct joint_state *from)
{
    double span = brake_span(curve);
    for (int i = 0; i < BRAKE_GIVEN; i++)
        for (int j = 0; j < JOINTS; j++)
            curve->points[i][j] = from->angle[j] + (i - 1) * span * from->speed[j] +
                                  (i == 1 ? -1.0 / 6 : 1.0 / 3) * square(span) * from->accel[j];
}

void brake_curve_init(struct brake_curve *curve, const struct joint_state *from, double duration)
{
    *curve = (struct brake_curve){.duration = duration};
    brake_curve_attach(curve, from);
    for (int i = BRAKE_GIVEN; i < BRAKE_POINTS; i++) {
        double left = greater(BRAKE_SPANS + 1 - i, 0) / (BRAKE_SPANS - 1);
        for (int j = 0; j < JOINTS; j++)
            curve->points[i][j] = curve->points[i - 1][j] +
                                  square(left) * (curve->points[2][j] - curve->points[1][j]);
    }
}

struct joint_state brake_curve_at(const struct brake_curve *curve, double time)
{
    double rate = 1 / brake_span(curve), place = lesser(time * rate, BRAKE_SPANS);
    int k = (int)lesser(place, BRAKE_SPANS - 1);
    double u = place - k, w = 1 - u;
    struct joint_state joints;
    for (int j = 0; j < JOINTS; j++) {
        double a = curve->points[k][j], b = curve->points[k + 1][j];
        double c = curve->points[k + 2][j], d = curve->points[k + 3][j];
        double first = a - 2 * b + c, second = b - 2 * c + d; /* the bends at the span's ends */
        joints.angle[j] = b + u * (c - b) + (w * w * w * first + u * u * u * second) / 6;
        joints.speed[j] = (c - b + (u * u * second - w * w * first) / 2) * rate;
        joints.accel[j] = (w * first + u * second) * square(rate);
    }
    return joints;
}
