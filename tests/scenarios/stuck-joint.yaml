# An encoder's reading freezes while its joint turns on.
name: stuck-joint
strategy: tilt
start: [0.30, -0.18, 0.14]
steps:
  - move: {to: [0.30, 0.18, 0.14], duration: 2.2 s}
  - dwell: 0.5 s
faults:
  - stuck: {target: shoulder_pan, at: 0.9 s}
expect:
  fault: joint_frozen
  within: 0.15 s
  spill_risk: {max: 0.8}
