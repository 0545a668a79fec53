# A cable snags the wrist. Feedback levels the cup again.
name: torque
strategy: tilt
start: [0.30, -0.18, 0.14]
steps:
  - move: {to: [0.30, 0.18, 0.14], duration: 2.2 s}
  - dwell: 0.5 s
faults:
  - torque: {target: wrist_roll, at: 0.5 s, torque: 0.8 N m}
expect:
  max_tilt_error_deg: {min: 1.5, max: 6}
  rms_tilt_error_deg: {max: 1.2}
  spill_risk: {max: 0.8}
