# The IMU's adapter is pulled, and comes back.
name: unplug-imu
strategy: tilt
start: [0.30, -0.18, 0.14]
steps:
  - move: {to: [0.30, 0.18, 0.14], duration: 2.2 s}
  - dwell: 0.5 s
faults:
  - unplug: {target: imu, at: 0.9 s, for: 0.3 s}
expect:
  fault: imu_unplugged
  within: 0.01 s
  spill_risk: {max: 0.8}
