/* A HiPNUC IMU: HI91 packets out, lines of text in. Its own attitude fields say "level". */
#include <string.h>

#include "devices/hipnuc/protocol.h"
#include "emulator/emulation.h"

static const double RESTART_TIME = 0.1; /* s */

struct output {
    int baud;
    double period; /* s; 0 for none */
};

struct hipnuc {
    struct world *world;
    struct wire *wire;
    struct output set, saved;
    bool paused;
    bool needs_restart; /* firmware on which a new baud waits for a save and a restart */
    double started;     /* when its clock was zero */
    char line[80];
    size_t length;
};

static void restart(struct hipnuc *self)
{
    self->set = self->saved;
    self->paused = false;
    self->started = self->world->now + RESTART_TIME;
    wire_set_baud(self->wire, self->set.baud);
}

static void say(struct hipnuc *self, const char *text)
{
    wire_send(self->wire, text, strlen(text), 0);
}

static void obey(struct hipnuc *self, const char *line)
{
    double n = 0;
    bool reboot = strcmp(line, "REBOOT") == 0;
    if (provocation_is(line, "LOG HI91 ONTIME", 1, &n) && (n == 0 || n >= 0.001))
        self->set.period = n;
    else if (provocation_is(line, "SERIALCONFIG", 1, &n) && n >= 9600 && n <= 921600)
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
        wire_set_baud(self->wire, self->set.baud);
}

static void receive(void *context, struct wire *wire, const uint8_t *bytes, size_t count)
{
    (void)wire;
    struct hipnuc *self = context;
    for (size_t i = 0; i < count && self->world->now >= self->started; i++) {
        if (bytes[i] == '\n') {
            self->line[self->length] = '\0';
            self->length = 0;
            obey(self, self->line);
        } else if (bytes[i] != '\r' && self->length < sizeof self->line - 1) {
            self->line[self->length++] = (char)bytes[i];
        }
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
    const double longest_queue = 0.05; /* s; beyond it an overloaded line drops frames */
    struct hipnuc *self = context;
    if (sample->time < self->started ||
        wire_quiet_at(self->wire) > self->world->now + longest_queue)
        return;
    struct hi91 packet = {.temperature = 30, .pressure = 101325, .quaternion = {1, 0, 0, 0}};
    packet.time = (uint32_t)(uint64_t)(1e3 * (sample->time - self->started) + 0.01);
    put(packet.accel, sample->accel, GRAVITY);
    put(packet.gyro, sample->gyro, DEGREE);
    uint8_t frame[HI91_FRAME_SIZE];
    hi91_encode(&packet, frame);
    wire_send(self->wire, frame, sizeof frame, 0);
}

static double step(void *context)
{
    struct hipnuc *self = context;
    double rate = self->paused || self->set.period == 0 ? 0 : 1 / self->set.period;
    return world_feed_imu(self->world, rate, send_sample, self);
}

static bool provoke(void *context, const char *line)
{
    struct hipnuc *self = context;
    if (strcmp(line, "needs-restart") == 0)
        self->needs_restart = true;
    else if (strcmp(line, "power-cycle") == 0)
        restart(self);
    else
        return false;
    return true;
}

static bool start(void *context, struct emulator *emulator, struct world *world,
                  struct error *error)
{
    const struct settings *settings = world->settings;
    struct output factory = {115200, 0.01};
    struct output set_up = {settings->devices.imu.link.baud, 1 / settings->rig.imu.rate};
    struct hipnuc *self = context;
    self->world = world;
    self->set = self->saved = world->factory ? factory : set_up;
    self->started = world->now;
    struct serial_format format = {.baud = self->set.baud};
    self->wire = wire_serial(emulator, "imu", format, receive, self, error);
    return self->wire;
}

const struct emulation hipnuc_emulation = {.name = "hipnuc",
                                           .device = DEVICE_IMU,
                                           .size = sizeof(struct hipnuc),
                                           .start = start,
                                           .step = step,
                                           .provoke = provoke};
