# Makerbase SERVO42D and SERVO57D (RS485), firmware 1.0.9 or later.
# Its addresses are command codes, not a memory, so each value has a request of its own.
name: mks-servo42d
turnaround: 1 ms # assumed: the manual gives none

# A ramp of 0 takes each new speed at once. The targets themselves are smooth.
target: {register: 0x00F5, words: [0, speed, position_high, position_low]}
target_counts: 16384
top_speed: 3000
position: {input: 0x0031, type: int48}
position_counts: 16384

enabled: {input: 0x003A, is: 1}
moving: {input: 0x00F1, is_not: 1}
fault: {input: 0x003E, is: 1, what: it has stalled and let go of its shaft}
fault_kind: overload

watchdog:
  - write: {register: 0x0098, words: [watchdog_high, watchdog_low]}
enable:
  - write: {register: 0x0088, words: [1]} # stall protection, without which `fault` is never true
  - hold: optional # a drive that is off may refuse it
  - write: {register: 0x00F3, words: [1]}
  - expect: {input: 0x003A, is: 1, within: 0.3 s, what: it does not switch on}
  - hold: required
disable:
  - write: {register: 0x00F3, words: [0]}
stop:
  - write: {register: 0x00F5, words: [250, 0, 0, 0]}
reset:
  - write: {register: 0x003D, words: [1]}

setup:
  wake: [0xFA, unit, 0x8E, 1, sum]
  baud_register: 0x008A
  bauds:
    - {baud: 38400, code: 4}
    - {baud: 115200, code: 6}
    - {baud: 57600, code: 5}
    - {baud: 19200, code: 2}
    - {baud: 9600, code: 1}
  before:
    - write: {register: 0x0082, words: [5]}
  note: Each drive that changes is also set to take its targets from the bus (mode SR_vFOC).
