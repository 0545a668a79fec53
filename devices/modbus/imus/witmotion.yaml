# WitMotion's RS485 models, such as the WT901C485. They arrive as unit 80 at 9600 baud.
name: witmotion
turnaround: 3 ms

accel: {holding: 0x0034, count: 6, type: int16}
accel_unit: 0.0047900390625 # 16 g in 32768
gyro: {holding: 0x0034, count: 6, offset: 3, type: int16}
gyro_unit: 0.06103515625 deg/s # 2000 deg/s in 32768

setup:
  baud_register: 0x0004
  bauds:
    - {baud: 9600, code: 2}
    - {baud: 115200, code: 6}
    - {baud: 230400, code: 7}
    - {baud: 57600, code: 5}
    - {baud: 38400, code: 4}
    - {baud: 19200, code: 3}
    - {baud: 4800, code: 1}
  settings:
    - {holding: 0x001F, is: 3, what: a 42 Hz filter}
    # Newer firmware keeps a time here instead, and no way to switch that off is known.
    - {holding: 0x0063, is: 1, from: 0, what: no zeroing of a slow gyro}
  before:
    - write: {register: 0x0069, words: [0xB588]} # unlock
    - wait: 0.05 s
  after:
    - write: {register: 0x0000, words: [0]} # save
    - wait: 0.1 s
