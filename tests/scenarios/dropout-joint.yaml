# A servo stops answering in mid-move. The arm brakes on the model alone.
name: dropout-joint
strategy: tilt
start: [0.30, -0.18, 0.14]
steps:
  - move: {to: [0.30, 0.18, 0.14], duration: 2.2 s}
  - dwell: 0.5 s
faults:
  - dropout: {target: elbow_flex, at: 0.9 s}
expect:
  fault: joint_silent
  within: 0.15 s
  spill_risk: {max: 0.8}
