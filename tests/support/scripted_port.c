#include "support/scripted_port.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "base/clock.h"
#include "support/check.h"
#include "support/hex.h"

static void *play(void *context)
{
    struct scripted_port *port = context;
    double replied = -INFINITY;
    for (const struct script_line *line = port->script; line->request; line++) {
        struct bytes wanted = hex(line->request), reply = hex(line->reply), heard = {0};
        while (heard.count < wanted.count && read(port->far, heard.data + heard.count, 1) == 1)
            heard.count++;
        if (heard.count < wanted.count || memcmp(heard.data, wanted.data, wanted.count) != 0)
            break;
        port->least_gap = lesser(port->least_gap, clock_now() - replied);
        clock_sleep_until(clock_now() + line->delay);
        replied = clock_now();
        port->played++;
        if (write(port->far, reply.data, reply.count) < 0)
            break;
    }
    return NULL;
}

void scripted_port_open(struct scripted_port *port, const struct script_line *script)
{
    *port = (struct scripted_port){.script = script, .least_gap = INFINITY};
    port->far = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    assert_true(unlockpt(port->far) == 0 && ptsname_r(port->far, port->path, PORT_SIZE) == 0);
    port->near = open(port->path, O_RDWR | O_NOCTTY | O_CLOEXEC);
    struct termios raw = {0};
    cfmakeraw(&raw);
    assert_true(tcsetattr(port->near, TCSANOW, &raw) == 0);
    assert_true(!script || pthread_create(&port->thread, NULL, play, port) == 0);
}

void scripted_port_close(struct scripted_port *port)
{
    close(port->near);
    if (port->script)
        pthread_join(port->thread, NULL);
    close(port->far);
    if (port->script && port->script[port->played].request)
        fail_msg("The device never heard %s", port->script[port->played].request);
}
