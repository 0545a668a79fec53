# A knock on the wrist drops the cup for a millisecond, of which the IMU shows only the edge.
name: torque-knock
strategy: tilt
start: [0.30, -0.18, 0.14]
steps:
  - move: {to: [0.30, 0.18, 0.14], duration: 2.2 s}
faults:
  - torque: {target: wrist_flex, at: 0.5 s, for: 50 ms, torque: 0.6 N m}
expect:
  fault: shock
  within: 0.03 s
