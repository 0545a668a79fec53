# Leadshine closed-loop steppers in PR mode: CS2RS, iEM-RS, EM2RS and iCL-RS.
# They have no watchdog: a drive that hears no more finishes its last move and holds.
name: leadshine
turnaround: 0.64 ms
silence: 0.6 ms

# Direct reads from 0x6000 up have their words swapped on some models and not on others. Reads
# through the drive's mapping block are the same on all, and take one request. The block is lost
# with the power, so its last word, the pulses in a turn, also tells of a restart.
start:
  - expect: {holding: 0x0001, is: 10000, what: 'it is not set to 10000 pulses a turn; run "spillrig setup"'}
  - expect: {holding: 0x0145, is: 0x0008, what: 'the bus cannot switch it off; run "spillrig setup"'}
  - write: {register: 0x0F10, words: [0x602C, 0x602D, 0x602A, 0x602B, 0x1003, 0x0001]}
  - expect: {holding: 0x0F00, count: 6, offset: 5, is: 10000, what: its mapping block does not work}

# Mode (an absolute move that interrupts the last), target, rpm, two ramps in ms for 1000 rpm, a
# dwell, and the trigger.
target: {register: 0x6200, words: [0x0011, position_high, position_low, speed, 10, 10, 0, 0x0010]}
target_counts: 10000
top_speed: 3000
position: {holding: 0x0F00, count: 6, type: int32}
commanded: {holding: 0x0F00, count: 6, offset: 2, type: int32}
position_counts: 10000

enabled: {holding: 0x0F00, count: 6, offset: 4, mask: 0x2, is: 0x2}
moving: {holding: 0x0F00, count: 6, offset: 4, mask: 0x4, is: 0x4}
fault: {holding: 0x0F00, count: 6, offset: 4, mask: 0x1, is: 0x1, what: its alarm is on}
restarted: {holding: 0x0F00, count: 6, offset: 5, is_not: 10000}
alarm: {holding: 0x2203}
alarms:
  - {code: 0x001, kind: electrical, what: overcurrent}
  - {code: 0x002, kind: voltage, what: overvoltage}
  - {code: 0x040, kind: electrical, what: its current sensing has failed}
  - {code: 0x080, kind: overload, what: its shaft is locked}
  - {code: 0x100, kind: electrical, what: its auto-tuning has failed}
  - {code: 0x200, kind: electrical, what: its EEPROM has failed}

enable:
  - hold: required # a target from before would run as soon as it is on
  - write: {register: 0x000F, words: [1]}
  - expect: {holding: 0x1003, mask: 0x2, is: 0x2, within: 0.3 s, what: it does not switch on}
  - hold: required
disable:
  - write: {register: 0x000F, words: [0]}
stop:
  - write: {register: 0x6002, words: [0x0040]}
  - expect: {holding: 0x1003, mask: 0x4, is: 0, within: 0.5 s, what: it does not stop}
  - hold: required
reset:
  - write: {register: 0x1801, words: [0x1111]}
  - wait: 0.1 s

setup:
  bauds: [{baud: 38400}, {baud: 115200}, {baud: 19200}, {baud: 9600}] # set with its switches
  settings:
    - {holding: 0x0001, is: 10000, what: pulses in a turn}
    - {holding: 0x0145, is: 0x0008, what: let the bus switch it on and off}
  after:
    - write: {register: 0x1801, words: [0x2211]}
    - wait: 1.4 s # it is deaf while it saves
    - expect: {holding: 0x1901, is: 0x5555, within: 2 s, what: it could not save its settings}
  note: A new drive holds from power-on, and lets go with this change. Rest the arm in its park pose first.
