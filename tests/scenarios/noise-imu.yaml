# The accelerometer is buried in noise.
name: noise-imu
strategy: tilt
start: [0.30, -0.18, 0.14]
steps:
  - move: {to: [0.30, 0.18, 0.14], duration: 2.2 s}
  - dwell: 0.5 s
faults:
  - noise: {target: imu, at: 0.9 s, accel: [15, 15, 15]}
expect:
  fault: shock
  within: 0.1 s
  spill_risk: {max: 0.8}
