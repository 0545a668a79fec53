# The SO-101 with 7.4 V Feetech STS3215 servos at P = 32. It grips a cup from the side.
# Geometry and masses are from TheRobotStudio's SO-ARM100 (so101_new_calib.urdf).
# The capsules are estimates.
name: so101
rate: 200 Hz

joints:
  - name: shoulder_pan
    xyz: [0.0388353, 0, 0.0624]
    rpy: [180 deg, 0, -180 deg]
    lower: -1.91986 rad
    upper: 1.91986 rad
    mass: 0.100006
    centre: [-0.0307604, -0.0000167, -0.0252713]
    inertia: [8.376e-5, 8.104e-5, 2.398e-5, 7.6e-8, -1.163e-6, 1.55e-7]
    capsules: [{from: [0, 0, 0.04], to: [0, 0, -0.03], radius: 24 mm}]
  - name: shoulder_lift
    xyz: [-0.0303992, -0.0182778, -0.0542]
    rpy: [-90 deg, -90 deg, 0]
    lower: -1.74533 rad
    upper: 1.74533 rad
    mass: 0.103
    centre: [-0.0898471, -0.0083822, 0.0184089]
    inertia: [4.080e-5, 1.4732e-4, 1.4249e-4, -1.978e-5, -4.0e-8, 9e-9]
    capsules:
      - {from: [-0.004, 0, 0.005], to: [-0.113, 0, 0.005], radius: 20 mm}
      - {from: [-0.004, 0, 0.031], to: [-0.113, 0, 0.031], radius: 20 mm}
      - {from: [-0.113, 0, 0.018], to: [-0.113, -0.028, 0.018], radius: 24 mm}
  - name: elbow_flex
    xyz: [-0.11257, -0.028, 0]
    rpy: [0, 0, 90 deg]
    lower: -1.69 rad
    upper: 1.69 rad
    mass: 0.104
    centre: [-0.0980701, 0.0032438, 0.0182831]
    inertia: [2.874e-5, 1.5984e-4, 1.4529e-4, 7.41e-6, 1.264e-6, -4.9e-8]
    capsules: [{from: [0, 0, 0.018], to: [-0.127, 0.005, 0.018], radius: 24 mm}]
  - name: wrist_flex
    xyz: [-0.1349, 0.0052, 0]
    rpy: [0, 0, -90 deg]
    lower: -1.65806 rad
    upper: 1.65806 rad
    mass: 0.079
    centre: [-0.0001033, -0.0386143, 0.0281156]
    inertia: [3.683e-5, 2.539e-5, 2.1e-5, 1.8e-8, -5.3e-8, 3.641e-6]
    capsules: [{from: [0, -0.008, 0.018], to: [0, -0.05, 0.018], radius: 24 mm}]
  - name: wrist_roll
    xyz: [0, -0.0611, 0.0181]
    rpy: [90 deg, 0.0486795 rad, 180 deg]
    lower: -2.74385 rad
    upper: 2.84121 rad
    mass: 0.099 # with the 12 g moving jaw
    centre: [0.0024453, 0.0001578, -0.0286097]
    inertia: [4.254e-5, 6.064e-5, 3.998e-5, -1.89e-7, -5.73e-7, -1.56e-7]
    capsules:
      - {from: [0, 0, 0], to: [0, 0, -0.03], radius: 24 mm}
      - {from: [-0.008, 0, -0.04], to: [-0.008, 0, -0.095], radius: 15 mm}
tool: {xyz: [-0.0079, -0.000218121, -0.0981274], rpy: [0, 180 deg, 0]}

joint_limits: {speed: 2.85 rad/s, accel: 30 rad/s^2, jerk: 700 rad/s^3}

# The servos' figures follow from their supply and from arm.gain.
servos: {model: sts3215, voltage: 7.4 V}

grasp: {rotation: [-90 deg, -90 deg, 0], level: 0.5, cup_mass: 30 g}
workspace: {table: 0}
ready: [0, -30 deg, 40 deg, -10 deg, -87.211 deg]
park: [0, -97 deg, 88 deg, 50 deg, -87.211 deg]

arm:
  driver: feetech
  port: /dev/spillrig-arm
  gain: 32
  # LeRobot's zero is the middle of each joint's travel, which is not quite the drawing's.
  trim: [4.1 deg, -1.7 deg, -6.9 deg, -1.1 deg, 0]
gripper: {id: 6}

imu:
  driver: witmotion
  port: /dev/spillrig-imu
  fitted: true
  offset: [35 mm, 0, 0] # on the cup's far wall
  rate: 200 Hz
  delay: 8 ms # an estimate, which "spillrig calibrate" measures
