"""Five drives and an IMU as plain registers, served by pymodbus on loopback. Prints its port.

Writing a drive's target moves it there at once, and writing its switch shows in its status.
"""
import asyncio
import struct

from pymodbus.datastore import ModbusSequentialDataBlock, ModbusServerContext, ModbusSlaveContext
from pymodbus.server.async_io import ModbusTcpServer

SWITCH, TARGET = 0x10, 0x20  # holding registers
STATUS, POSITION = 0x01, 0x02  # input registers


class Drive(ModbusSlaveContext):
    def setValues(self, function, address, values):
        super().setValues(function, address, values)
        if address == SWITCH:
            super().setValues(4, STATUS, [0x80 | values[0]])
        if address == TARGET:  # high word first, while the position has its low word first
            super().setValues(4, POSITION, [values[1], values[0]])


def block(values=()):
    return ModbusSequentialDataBlock(0, list(values) + [0] * 64)


def drive(counts):
    low, high = struct.unpack("<HH", struct.pack("<i", counts))
    return Drive(hr=block(), ir=block([0, 0x80, low, high]), zero_mode=True)


async def serve():
    units = {unit: drive(-1000 * unit) for unit in range(1, 6)}
    floats = struct.unpack(">12H", struct.pack(">6f", 0.5, -0.25, 9.75, 0.125, 0, -2))
    units[9] = ModbusSlaveContext(ir=block(floats), zero_mode=True)
    server = ModbusTcpServer(ModbusServerContext(units, single=False), address=("127.0.0.1", 0))
    serving = asyncio.create_task(server.serve_forever())
    await server.serving
    print(server.server.sockets[0].getsockname()[1], flush=True)
    await asyncio.wait([serving], timeout=60)


asyncio.run(serve())
