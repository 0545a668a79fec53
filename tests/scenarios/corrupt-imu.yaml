# Most of the IMU's frames are corrupt.
name: corrupt-imu
strategy: tilt
start: [0.30, -0.18, 0.14]
steps:
  - move: {to: [0.30, 0.18, 0.14], duration: 2.2 s}
  - dwell: 0.5 s
faults:
  - corrupt: {target: imu, at: 0.5 s, share: 60 %}
expect:
  fault: imu_frames
  within: 0.8 s
  spill_risk: {max: 0.8}
