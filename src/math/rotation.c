#include "math/rotation.h"

struct mat3 rotation_from_rpy(struct vec3 rpy)
{
    double sr = sin(rpy.x), cr = cos(rpy.x);
    double sp = sin(rpy.y), cp = cos(rpy.y);
    double sy = sin(rpy.z), cy = cos(rpy.z);
    return (struct mat3){{cy * cp, sy * cp, -sp},
                         {cy * sp * sr - sy * cr, sy * sp * sr + cy * cr, cp * sr},
                         {cy * sp * cr + sy * sr, sy * sp * cr - cy * sr, cp * cr}};
}

struct vec3 rotation_to_rpy(struct mat3 rotation)
{
    /* Roll is taken after undoing the yaw, so that the three agree even at a pitch of 90 deg. */
    double yaw = atan2(rotation.x.y, rotation.x.x);
    struct vec3 left = {-sin(yaw), cos(yaw), 0};
    return (struct vec3){atan2(-vec3_dot(rotation.z, left), vec3_dot(rotation.y, left)),
                         atan2(-rotation.x.z, hypot(rotation.x.x, rotation.x.y)), yaw};
}

struct mat3 rotation_from_quaternion(struct quaternion q)
{
    double s = 2 / (q.w * q.w + q.x * q.x + q.y * q.y + q.z * q.z);
    return (struct mat3){
        {1 - s * (q.y * q.y + q.z * q.z), s * (q.x * q.y + q.w * q.z), s * (q.x * q.z - q.w * q.y)},
        {s * (q.x * q.y - q.w * q.z), 1 - s * (q.x * q.x + q.z * q.z), s * (q.y * q.z + q.w * q.x)},
        {s * (q.x * q.z + q.w * q.y), s * (q.y * q.z - q.w * q.x),
         1 - s * (q.x * q.x + q.y * q.y)}};
}

struct quaternion rotation_to_quaternion(struct mat3 rotation)
{
    /* Row i is the quaternion times four times its own ith part; the largest is the most exact. */
    struct vec3 x = rotation.x, y = rotation.y, z = rotation.z;
    const double rows[4][4] = {{1 + x.x + y.y + z.z, y.z - z.y, z.x - x.z, x.y - y.x},
                               {y.z - z.y, 1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z},
                               {z.x - x.z, x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y},
                               {x.y - y.x, z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z}};
    int best = 0;
    for (int i = 1; i < 4; i++)
        if (rows[i][i] > rows[best][best])
            best = i;
    const double *q = rows[best];
    double scale = copysign(0.5 / sqrt(q[best]), q[0]);
    return (struct quaternion){q[0] * scale, q[1] * scale, q[2] * scale, q[3] * scale};
}

struct mat3 rotation_from_vector(struct vec3 turn)
{
    /* tan(angle / 2) / angle; the series is exact to rounding for the small turns of a tick. */
    double a2 = vec3_dot(turn, turn);
    double scale = a2 < 1e-3 ? 0.5 + a2 * (1.0 / 24 + a2 * (1.0 / 240 + a2 * (17.0 / 40320)))
                             : tan(sqrt(a2) / 2) / sqrt(a2);
    return rotation_from_quaternion(
        (struct quaternion){1, turn.x * scale, turn.y * scale, turn.z * scale});
}

struct vec3 rotation_to_vector(struct mat3 rotation)
{
    struct quaternion q = rotation_to_quaternion(rotation);
    struct vec3 along = {q.x, q.y, q.z};
    double sine = vec3_length(along);
    return sine > 0 ? vec3_scale(along, 2 * atan2(sine, q.w) / sine) : along;
}

struct mat3 rotation_between(struct vec3 from, struct vec3 to)
{
    struct vec3 pivot = vec3_cross(from, to);
    double w = 1 + vec3_dot(from, to);
    if (w < 1e-14) { /* opposite: half a turn about any perpendicular */
        w = 0;
        pivot = vec3_cross(from, fabs(from.z) < 0.5 ? VEC3_UP : (struct vec3){1, 0, 0});
    }
    return rotation_from_quaternion((struct quaternion){w, pivot.x, pivot.y, pivot.z});
}
