#include "emulator/modbus_server.h"

static void respond(struct modbus_server *server, const struct frame *request)
{
    struct exchange exchange;
    if (!exchange_decode(request, server->tcp, &exchange))
        return;
    enum answer answer = server->serve(server->context, &exchange);
    if (answer == STAY_SILENT)
        return;
    uint8_t reply[CODEC_FRAME_MAX];
    size_t length = exchange_encode(&exchange, answer, request, server->tcp, reply);
    wire_send(server->wire, reply, length, server->turnaround);
    server->replied_at = wire_quiet_at(server->wire);
}

static void receive(void *context, struct wire *wire, const uint8_t *bytes, size_t count)
{
    struct modbus_server *server = context;
    if (count == 0)
        server->requests = (struct scanner){.rule = server->requests.rule};
    if (!server->tcp && server->world->asked < server->replied_at + server->recovery)
        return;
    if (!server->tcp && server->overhear)
        server->overhear(server->context, wire, bytes, count);
    for (size_t taken = 0; taken < count;) {
        taken += scanner_add(&server->requests, bytes + taken, count - taken);
        for (struct frame frame; scanner_next(&server->requests, &frame);)
            respond(server, &frame);
    }
}

bool modbus_server_start(struct modbus_server *server, struct emulator *emulator, const char *name,
                         const char *port, struct serial_format format, struct error *error)
{
    server->tcp = port_is_tcp(port);
    server->requests.rule = server->tcp ? tcp_request_length : rtu_request_length;
    server->wire = server->tcp ? wire_tcp(emulator, name, receive, server, error)
                               : wire_serial(emulator, name, format, receive, server, error);
    return server->wire;
}
