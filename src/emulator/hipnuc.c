/* A HiPNUC IMU: HI91 packets out, lines of text in. Its own attitude fields say "level". */
#include <string.h>

#include "devices/hipnuc/protocol.h"
#include "emulator/wire.h"

enum { LINE_SIZE = 80 };

static const double RESTART_TIME = 0.1; /* s */

struct hipnuc {
    struct wire wire; /* its clock was zero at `deaf_until` */
    struct output {
        int baud;
        double period; /* s; 0 for none */
    } set, saved;
    bool paused;
    bool needs_restart; /* firmware on which a new baud waits for a save and a restart */
};

static void restart(struct hipnuc *self)
{
    self->set = self->saved;
    self->paused = false;
    self->wire.deaf_until = self->wire.world->now + RESTART_TIME;
    self->wire.format.baud = self->set.baud;
}

static void say(struct hipnuc *self, const char *text)
{
    wire_send(&self->wire, text, strlen(text), 0);
}

static void obey(struct hipnuc *self, const char *line)
{
    double n = 0;
    bool reboot = strcmp(line, "REBOOT") == 0;
    if (line_is(line, "LOG HI91 ONTIME", 1, &n) && (n == 0 || n >= 0.001))
        self->set.period = n;
    else if (line_is(line, "SERIALCONFIG", 1, &n) && n >= 9600 && n <= 921600)
        self->set.baud = (int)n;
    else if (strcmp(line, "LOG DISABLE") == 0 || strcmp(line, "LOG ENABLE") == 0)
        self->paused = strcmp(line, "LOG DISABLE") == 0;
    else if (strcmp(line, "LOG VERSION") == 0)
        say(self, "PNAME=HI14 APP_VER=154\r\n");
    else if (strcmp(line, "SAVECONFIG") == 0)
        self->saved = self->set;
    else if (!reboot)
        return;
    say(self, "OK\r\n");
    if (reboot)
        restart(self);
    if (!self->needs_restart)
        self->wire.format.baud = self->set.baud;
}

static int line_length(const uint8_t *bytes, size_t count)
{
    const uint8_t *end = memchr(bytes, '\n', count < LINE_SIZE ? count : LINE_SIZE);
    return end ? (int)(end - bytes) + 1 : count < LINE_SIZE ? 0 : -1;
}

static void receive(void *context)
{
    struct hipnuc *self = context;
    for (struct frame frame; scanner_next(&self->wire.received, line_length, &frame);) {
        char line[LINE_SIZE + 1] = "";
        memcpy(line, frame.bytes, frame.length);
        line[strcspn(line, "\r\n")] = '\0';
        obey(self, line);
    }
}

static void put(float values[3], struct vec3 vector, double unit)
{
    values[0] = (float)(vector.x / unit);
    values[1] = (float)(vector.y / unit);
    values[2] = (float)(vector.z / unit);
}

static void send_sample(void *context, const struct imu_sample *sample)
{
    struct hipnuc *self = context;
    struct hi91 packet = {.temperature = 30, .pressure = 101325, .quaternion = {1, 0, 0, 0}};
    packet.time = (uint32_t)(uint64_t)(1e3 * (sample->time - self->wire.deaf_until) + 0.01);
    put(packet.accel, sample->accel, GRAVITY);
    put(packet.gyro, sample->gyro, DEGREE);
    uint8_t frame[HI91_FRAME_SIZE];
    hi91_encode(&packet, frame);
    wire_send(&self->wire, frame, sizeof frame, 0);
}

static void step(void *context)
{
    struct hipnuc *self = context;
    wire_feed_imu(context, self->paused || self->set.period == 0 ? 0 : 1 / self->set.period,
                  send_sample);
}

static bool provoke(void *context, const char *line)
{
    struct hipnuc *self = context;
    if (!line_is(line, "power-cycle", 0, NULL))
        return line_sets(line, "needs-restart", &self->needs_restart);
    restart(self);
    return true;
}

static bool start(void *context, struct error *error)
{
    (void)error;
    struct hipnuc *self = context;
    struct output factory = {115200, 0.01},
                  set_up = {self->wire.place.baud, 1 / self->wire.place.rig->imu.rate};
    self->saved = self->wire.world->request.factory ? factory : set_up;
    restart(self);
    self->wire.deaf_until = self->wire.world->now;
    return true;
}

const struct emulation hipnuc_emulation = {
    &hipnuc_driver, sizeof(struct hipnuc), .start = start, receive, step, provoke};
