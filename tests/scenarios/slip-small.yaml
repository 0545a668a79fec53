# The cup slips a little. That is no fault: feedback levels it, and the trial goes on.
name: slip-small
strategy: tilt
start: [0.30, -0.18, 0.14]
steps:
  - move: {to: [0.30, 0.18, 0.14], duration: 2.2 s}
  - dwell: 0.5 s
faults:
  - slip: {at: 0.5 s, turn: [3 deg, 0, 0]}
expect:
  max_tilt_error_deg: {min: 1.5, max: 3.5}
  rms_tilt_error_deg: {max: 1.2}
  spill_risk: {max: 0.8}
