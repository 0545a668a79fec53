# A reading is suddenly 25 degrees off.
name: offset-joint
strategy: tilt
start: [0.30, -0.18, 0.14]
steps:
  - move: {to: [0.30, 0.18, 0.14], duration: 2.2 s}
  - dwell: 0.5 s
faults:
  - offset: {target: shoulder_lift, at: 0.9 s, angle: 25 deg}
expect:
  fault: following
  within: 0.05 s
  spill_risk: {max: 0.8}
