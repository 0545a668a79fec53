# A blow twists the cup about an axis through the IMU, so only the gyro shows it.
name: torque-twist
strategy: tilt
start: [0.30, -0.18, 0.14]
steps:
  - move: {to: [0.30, 0.18, 0.14], duration: 2.2 s}
faults:
  - torque: {target: wrist_roll, at: 0.5 s, for: 20 ms, torque: -2.2 N m}
expect:
  fault: shock
  within: 0.1 s
