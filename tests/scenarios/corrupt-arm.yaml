# Most of the arm's frames are corrupt.
name: corrupt-arm
strategy: tilt
start: [0.30, -0.18, 0.14]
steps:
  - move: {to: [0.30, 0.18, 0.14], duration: 2.2 s}
  - dwell: 0.5 s
faults:
  - corrupt: {target: arm, at: 0.5 s, share: 60 %}
expect:
  fault: arm_frames
  within: 0.6 s
  spill_risk: {max: 0.8}
