# A finger presses on the cup. The arm gives and recovers, which is no fault.
name: push
strategy: tilt
start: [0.30, -0.18, 0.14]
steps:
  - move: {to: [0.30, 0.18, 0.14], duration: 2.2 s}
  - dwell: 0.5 s
faults:
  - push: {at: 0.5 s, for: 0.5 s, force: [0, 0, -1.2 N]}
expect:
  max_tilt_error_deg: {min: 1.5, max: 6}
  spill_risk: {max: 0.8}
