# The arm's adapter is pulled, and comes back. The arm must not move when it does.
name: unplug-arm
strategy: tilt
start: [0.30, -0.18, 0.14]
steps:
  - move: {to: [0.30, 0.18, 0.14], duration: 2.2 s}
  - dwell: 0.5 s
faults:
  - unplug: {target: arm, at: 0.3 s, for: 0.4 s}
expect:
  fault: arm_unplugged
  within: 0.01 s
