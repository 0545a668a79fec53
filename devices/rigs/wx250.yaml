# The Interbotix WidowX-250 (five joints), with paired Dynamixel servos at shoulder and elbow.
# Geometry, ranges and masses are the maker's. Centres, inertias and capsules are estimates.
name: wx250
rate: 100 Hz

joints:
  - name: waist
    xyz: [0, 0, 0.072]
    axis: [0, 0, 1]
    lower: -179 deg
    upper: 179 deg
    mass: 0.481
    centre: [0, 0, 0.027]
    inertia: [5.9e-4, 3.8e-4, 5.6e-4, 0, 0, 0]
    capsules: [{from: [0, 0, -0.04], to: [0, 0, 0.03], radius: 60 mm}]
  - name: shoulder
    xyz: [0, 0, 0.03865]
    axis: [0, 1, 0]
    lower: -108 deg
    upper: 114 deg
    mass: 0.431
    centre: [0.017, 0, 0.19]
    inertia: [3.5e-3, 3.6e-3, 4.3e-4, 0, 0, 0]
    capsules:
      - {from: [0, 0, 0], to: [0, 0, 0.25], radius: 35 mm}
      - {from: [0, 0, 0.25], to: [0.05, 0, 0.25], radius: 45 mm}
  - name: elbow
    xyz: [0.04975, 0, 0.25]
    axis: [0, 1, 0]
    lower: -108 deg # the narrower of the maker's two figures
    upper: 92 deg
    mass: 0.298
    centre: [0.15, 0, 0]
    inertia: [7e-5, 2.2e-3, 2.2e-3, 0, 0, 0]
    capsules: [{from: [0, 0, 0], to: [0.25, 0, 0], radius: 24 mm}]
  - name: wrist_angle
    xyz: [0.25, 0, 0]
    axis: [0, 1, 0]
    lower: -100 deg
    upper: 123 deg
    mass: 0.085
    centre: [0.042, 0, 0.01]
    inertia: [3e-5, 3e-5, 3e-5, 0, 0, 0]
    capsules: [{from: [0, 0, 0], to: [0.055, 0, 0], radius: 24 mm}]
  - name: wrist_rotate
    xyz: [0.065, 0, 0]
    axis: [1, 0, 0]
    lower: -179 deg
    upper: 179 deg
    mass: 0.163 # with the gripper's parts
    centre: [0.045, 0, 0.005]
    inertia: [1.2e-4, 1.5e-4, 2.2e-4, 0, 0, 0]
    capsules:
      - {from: [0, 0, 0], to: [0.085, 0, 0], radius: 22 mm}
      - {from: [0.06, -0.04, 0], to: [0.06, 0.04, 0], radius: 20 mm}
tool: {xyz: [0.093575, 0, 0]}

joint_limits: {speed: 2 rad/s, accel: 10 rad/s^2, jerk: 150 rad/s^3}

# Estimates from the servos' ratings at 12 V and their own gains. "spillrig identify" measures them.
servos:
  stiffness: [18.9, 37.8, 37.8, 18.9, 5.5]
  damping: [0.85, 1.7, 1.7, 0.85, 0.24]
  rotor_inertia: [0.02, 0.04, 0.04, 0.02, 0.008]
  friction: [0.06, 0.12, 0.12, 0.06, 0.03]
  gear_stiffness: [300, 600, 600, 300, 100]
  stall_torque: [4.1, 8.2, 8.2, 4.1, 1.5]
  free_speed: [46 rpm, 46 rpm, 46 rpm, 46 rpm, 61 rpm]
  resolution: 0.087890625 deg # 4096 steps a turn
  delay: 5 ms
  voltage: 12 V
sim: {backlash: 0.25 deg}

grasp: {level: 0.5, opening: 74 mm, cup_mass: 30 g}
workspace: {table: 0}
ready: [0, -20 deg, 50 deg, -30 deg, 0]
park: [0, -105 deg, 88 deg, 45 deg, 0]

arm:
  driver: dynamixel
  port: /dev/spillrig-arm
  ids: [1, 2, 4, 6, 7]
  pair_ids: [0, 3, 5, 0, 0]
  reversed: [false, false, false, true, false]
gripper: {id: 8, open: 70 deg, closed: -21 deg, effort: 30 %} # fingers 74 and 30 mm apart

imu:
  driver: hipnuc
  port: /dev/spillrig-imu
  baud: 921600
  fitted: true
  offset: [35 mm, 0, 0] # on the cup's far wall
  rate: 500 Hz
  delay: 4 ms # an estimate, which "spillrig calibrate" measures
