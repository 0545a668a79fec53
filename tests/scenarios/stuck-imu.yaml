# The IMU sends one sample over and over.
name: stuck-imu
strategy: tilt
start: [0.30, -0.18, 0.14]
steps:
  - move: {to: [0.30, 0.18, 0.14], duration: 2.2 s}
  - dwell: 0.5 s
faults:
  - stuck: {target: imu, at: 0.9 s}
expect:
  fault: imu_frozen
  within: 0.15 s
  spill_risk: {max: 0.8}
