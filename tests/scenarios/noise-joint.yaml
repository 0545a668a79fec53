# A reading is buried in noise.
name: noise-joint
strategy: tilt
start: [0.30, -0.18, 0.14]
steps:
  - move: {to: [0.30, 0.18, 0.14], duration: 2.2 s}
  - dwell: 0.5 s
faults:
  - noise: {target: wrist_flex, at: 0.9 s, angle: 4 deg}
expect:
  fault: joint_leap
  within: 0.3 s
  spill_risk: {max: 0.8}
