# Tips the cup a little by each wrist joint, to see how the servos and the PID follow.
name: wrist
cup: {fill: 30 mm}
start: [0.32, 0, 0.16]
steps:
  - step: {joint: 4, amplitude: 5 deg, duration: 0.4 s, hold: 1 s}
  - dwell: 1 s
  - sine: {joint: 5, amplitude: 5 deg, frequency: 1 Hz, duration: 4 s}
  - joints: {by: [20 deg, 0, 0, 0, 0]}
