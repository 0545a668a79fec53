# The Universal Robots UR5e, for planning and simulation: its joints follow their goals exactly.
# Geometry, masses, ranges, speeds and efforts are from ROS-Industrial's universal_robot, and the
# capsules' sizes from MuJoCo Menagerie. The maker states no limit of acceleration or jerk: those
# here are estimates, as is a weightless gripper that holds the cup 150 mm from the flange.
base: ideal
name: ur5e

joints:
  - name: shoulder_pan_joint
    xyz: [0, 0, 0.1625]
    rpy: [0, 0, 180 deg]
    lower: -360 deg
    upper: 360 deg
    speed: 180 deg/s
    effort: 150 N m
    mass: 3.7
    centre: [0, 0, 0]
    inertia: [0.0102675, 0.0102675, 0.00666, 0, 0, 0]
    capsules: [{from: [0, 0, -0.12], to: [0, 0, 0.02], radius: 65 mm}]
  - name: shoulder_lift_joint
    xyz: [0, 0, 0]
    rpy: [90 deg, 0, 0]
    lower: -360 deg
    upper: 360 deg
    speed: 180 deg/s
    effort: 150 N m
    mass: 8.393
    centre: [-0.2125, 0, 0.138]
    inertia: [0.0151074, 0.133886, 0.133886, 0, 0, 0]
    capsules:
      - {from: [0, 0, 0.038], to: [0, 0, 0.158], radius: 60 mm}
      - {from: [0, 0, 0.138], to: [-0.4, 0, 0.138], radius: 50 mm}
  - name: elbow_joint
    xyz: [-0.425, 0, 0]
    rpy: [0, 0, 0]
    lower: -180 deg
    upper: 180 deg
    speed: 180 deg/s
    effort: 150 N m
    mass: 2.275
    centre: [-0.1961, 0, 0.007]
    inertia: [0.004095, 0.0312094, 0.0312094, 0, 0, 0]
    capsules:
      - {from: [0, 0, 0.027], to: [0, 0, 0.147], radius: 55 mm}
      - {from: [-0.01, 0, 0.007], to: [-0.39, 0, 0.007], radius: 38 mm}
  - name: wrist_1_joint
    xyz: [-0.3922, 0, 0.1333]
    rpy: [0, 0, 0]
    lower: -360 deg
    upper: 360 deg
    speed: 180 deg/s
    effort: 28 N m
    mass: 1.219
    centre: [0, 0, 0]
    inertia: [0.0025599, 0.0025599, 0.0021942, 0, 0, 0]
    capsules: [{from: [0, 0, -0.147], to: [0, 0, -0.007], radius: 40 mm}]
  - name: wrist_2_joint
    xyz: [0, -0.0997, 0]
    rpy: [90 deg, 0, 0]
    lower: -360 deg
    upper: 360 deg
    speed: 180 deg/s
    effort: 28 N m
    mass: 1.219
    centre: [0, 0, 0]
    inertia: [0.0025599, 0.0025599, 0.0021942, 0, 0, 0]
    capsules:
      - {from: [0, 0, -0.12], to: [0, 0, 0], radius: 40 mm}
      - {from: [0, -0.02, 0], to: [0, 0.06, 0], radius: 40 mm}
  - name: wrist_3_joint
    xyz: [0, 0.0996, 0]
    rpy: [-90 deg, 0, 0]
    lower: -360 deg
    upper: 360 deg
    speed: 180 deg/s
    effort: 28 N m
    mass: 0.1879
    centre: [0, 0, -0.0229]
    inertia: [9.89e-05, 9.89e-05, 0.0001321, 0, 0, 0]
    capsules:
      - {from: [0, 0, -0.02], to: [0, 0, 0.07], radius: 40 mm}
      - {from: [0, 0, 0.07], to: [0, 0, 0.14], radius: 20 mm}
tool: {xyz: [0, 0, 0], rpy: [0, 0, 0]}

joint_limits: {speed: 180 deg/s, accel: 10 rad/s^2, jerk: 500 rad/s^3}

grasp: {offset: [0, 0, 0.15], rotation: [-90 deg, -60 deg, 0]}
workspace: {table: 0}
ready: [-50 deg, -95 deg, 115 deg, -20 deg, 70 deg, 0]
park: [-50 deg, -95 deg, 115 deg, -20 deg, 70 deg, 0]
