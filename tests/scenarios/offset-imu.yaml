# The gyro takes on a bias, so that the IMU drifts away from the joints.
name: offset-imu
strategy: tilt
start: [0.30, -0.18, 0.14]
steps:
  - move: {to: [0.30, 0.18, 0.14], duration: 2.2 s}
  - dwell: 0.5 s
faults:
  - offset: {target: imu, at: 0.5 s, gyro: [30 deg/s, 0, 0]}
expect:
  fault: disagreement
  within: 0.4 s
  spill_risk: {max: 0.8}
