# The IMU's samples arrive too old to use.
name: delay-imu
strategy: tilt
start: [0.30, -0.18, 0.14]
steps:
  - move: {to: [0.30, 0.18, 0.14], duration: 2.2 s}
  - dwell: 0.5 s
faults:
  - delay: {target: imu, at: 0.9 s, by: 0.3 s}
expect:
  fault: imu_silent
  within: 0.15 s
  spill_risk: {max: 0.8}
