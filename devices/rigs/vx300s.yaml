# The Interbotix ViperX-300 6DOF, with paired Dynamixel servos at shoulder and elbow.
# Geometry, ranges, masses and inertias are the maker's (vx300s.urdf.xacro and vx300s.yaml in
# interbotix_ros_manipulators). Capsules are estimates.
name: vx300s
rate: 100 Hz

joints:
  - name: waist
    xyz: [0, 0, 0.079]
    axis: [0, 0, 1]
    lower: -179 deg
    upper: 179 deg
    mass: 0.798614
    centre: [0.0002592, 0, 0.0116129]
    inertia: [1.138e-3, 9.388e-4, 1.201e-3, 0, -6.0e-6, 0]
    capsules: [{from: [0, 0, -0.04], to: [0, 0, 0.04], radius: 70 mm}]
  - name: shoulder
    xyz: [0, 0, 0.04805]
    axis: [0, 1, 0]
    lower: -106 deg
    upper: 72 deg
    mass: 0.792592
    centre: [0.0206949, 0, 0.226459]
    inertia: [8.937e-3, 8.925e-3, 9.357e-4, 0, -1.201e-3, 0]
    capsules:
      - {from: [0, 0, 0], to: [0, 0, 0.3], radius: 40 mm}
      - {from: [0, 0, 0.3], to: [0.06, 0, 0.3], radius: 50 mm}
  - name: elbow
    xyz: [0.05955, 0, 0.3]
    axis: [0, 1, 0]
    lower: -101 deg
    upper: 91.9 deg
    mass: 0.322228
    centre: [0.105723, 0, 0]
    inertia: [1.524e-4, 1.342e-3, 1.441e-3, -1.883e-5, -8.4e-6, 1.3e-6]
    capsules: [{from: [0, 0, 0], to: [0.2, 0, 0], radius: 28 mm}]
  - name: forearm_roll
    xyz: [0.2, 0, 0]
    axis: [1, 0, 0]
    lower: -179 deg
    upper: 179 deg
    mass: 0.414823
    centre: [0.0513477, 0.0068046, 0]
    inertia: [1.753e-4, 5.269e-4, 5.911e-4, 8.528e-5, 0, 0]
    capsules: [{from: [0.02, 0, 0], to: [0.1, 0, 0], radius: 34 mm}]
  - name: wrist_angle
    xyz: [0.1, 0, 0]
    axis: [0, 1, 0]
    lower: -107 deg
    upper: 127.9 deg
    mass: 0.115395
    centre: [0.046743, 0, 0.010565]
    inertia: [4.514e-5, 4.631e-5, 5.27e-5, 0, -4.2e-6, 0]
    capsules: [{from: [0, 0, 0], to: [0.06, 0, 0], radius: 26 mm}]
  - name: wrist_rotate
    xyz: [0.069744, 0, 0]
    axis: [1, 0, 0]
    lower: -179 deg
    upper: 179 deg
    mass: 0.326 # with the gripper's parts, its fingers half open
    centre: [0.0494, 0, 0.0031]
    inertia: [5.0e-4, 3.3e-4, 6.3e-4, 0, 0, 0]
    capsules:
      - {from: [0, 0, 0], to: [0.095, 0, 0], radius: 24 mm}
      - {from: [0.06, -0.06, 0], to: [0.06, 0.06, 0], radius: 22 mm}
tool: {xyz: [0.1072, 0, 0]}

joint_limits: {speed: 1.5 rad/s, accel: 10 rad/s^2, jerk: 150 rad/s^3}

# XM540-W270s, and an XM430-W350 at the last joint. Torque and speed are their ratings at 12 V; the
# rest are estimates for their own gains. "spillrig identify" measures them.
servos:
  stiffness: [48.8, 97.6, 97.6, 48.8, 48.8, 18.9]
  damping: [3.37, 6.75, 6.75, 3.37, 3.37, 0.85]
  rotor_inertia: [0.04, 0.08, 0.08, 0.04, 0.04, 0.02]
  friction: [0.15, 0.3, 0.3, 0.15, 0.15, 0.06]
  gear_stiffness: [700, 1400, 1400, 700, 700, 300]
  stall_torque: [10.6, 21.2, 21.2, 10.6, 10.6, 4.1]
  free_speed: [30 rpm, 30 rpm, 30 rpm, 30 rpm, 30 rpm, 46 rpm]
  resolution: 0.087890625 deg # 4096 steps a turn
  delay: 5 ms
  voltage: 12 V
sim: {backlash: 0.25 deg}

grasp: {level: 0.5, opening: 114 mm, cup_mass: 30 g}
workspace: {table: 0}
ready: [0, -15 deg, 55 deg, 0, -40 deg, 0]
park: [0, -105 deg, 88 deg, 0, 45 deg, 0]

arm:
  driver: dynamixel
  port: /dev/spillrig-arm
  ids: [1, 2, 4, 6, 7, 8]
  pair_ids: [0, 3, 5, 0, 0, 0]
  reversed: [false, true, true, false, true, false]
gripper: {id: 9, open: 75 deg, closed: -23 deg, effort: 20 %} # fingers 114 and 42 mm apart

imu:
  driver: hipnuc
  port: /dev/spillrig-imu
  baud: 921600
  fitted: true
  offset: [35 mm, 0, 0] # on the cup's far wall
  rate: 500 Hz
  delay: 4 ms # an estimate, which "spillrig calibrate" measures
