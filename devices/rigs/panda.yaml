# The Franka Emika Panda with its hand, for planning and simulation: its joints follow their goals
# exactly. Geometry, masses, limits and capsules are from the maker's franka_ros and libfranka.
base: ideal
name: panda

joints:
  - name: panda_joint1
    xyz: [0, 0, 0.333]
    rpy: [0, 0, 0]
    lower: -2.8973 rad
    upper: 2.8973 rad
    speed: 2.175 rad/s
    effort: 87 N m
    mass: 4.970684
    centre: [0.003875, 0.002081, -0.04762]
    inertia: [0.70337, 0.70661, 0.009117, -0.000139, 0.006772, 0.019169]
    capsules: [{from: [0, 0, -0.333], to: [0, 0, -0.05], radius: 60 mm}]
  - name: panda_joint2
    xyz: [0, 0, 0]
    rpy: [-90 deg, 0, 0]
    lower: -1.7628 rad
    upper: 1.7628 rad
    speed: 2.175 rad/s
    effort: 87 N m
    mass: 0.646926
    centre: [-0.003141, -0.02872, 0.003495]
    inertia: [0.007962, 0.02811, 0.025995, -0.003925, 0.010254, 0.000704]
    capsules: [{from: [0, 0, -0.06], to: [0, 0, 0.06], radius: 60 mm}]
  - name: panda_joint3
    xyz: [0, -0.316, 0]
    rpy: [90 deg, 0, 0]
    lower: -2.8973 rad
    upper: 2.8973 rad
    speed: 2.175 rad/s
    effort: 87 N m
    mass: 3.228604
    centre: [0.027518, 0.039252, -0.066502]
    inertia: [0.037242, 0.036155, 0.01083, -0.004761, -0.011396, -0.012805]
    capsules: [{from: [0, 0, -0.22], to: [0, 0, -0.07], radius: 60 mm}]
  - name: panda_joint4
    xyz: [0.0825, 0, 0]
    rpy: [90 deg, 0, 0]
    lower: -3.0718 rad
    upper: -0.0698 rad
    speed: 2.175 rad/s
    effort: 87 N m
    mass: 3.587895
    centre: [-0.05317, 0.104419, 0.027454]
    inertia: [0.025853, 0.019552, 0.028323, 0.007796, -0.001332, 0.008641]
    capsules: [{from: [0, 0, -0.06], to: [0, 0, 0.06], radius: 60 mm}]
  - name: panda_joint5
    xyz: [-0.0825, 0.384, 0]
    rpy: [-90 deg, 0, 0]
    lower: -2.8973 rad
    upper: 2.8973 rad
    speed: 2.61 rad/s
    effort: 12 N m
    mass: 1.225946
    centre: [-0.011953, 0.041065, -0.038437]
    inertia: [0.035549, 0.029474, 0.008627, -0.002117, -0.004037, 0.000229]
    capsules:
      - {from: [0, 0, -0.31], to: [0, 0, -0.21], radius: 60 mm}
      - {from: [0, 0.08, -0.2], to: [0, 0.08, -0.06], radius: 25 mm}
  - name: panda_joint6
    xyz: [0, 0, 0]
    rpy: [90 deg, 0, 0]
    lower: -0.0175 rad
    upper: 3.7525 rad
    speed: 2.61 rad/s
    effort: 12 N m
    mass: 1.666555
    centre: [0.060149, -0.014117, -0.010517]
    inertia: [0.001964, 0.004354, 0.005433, 0.000109, -0.001158, 0.000341]
    capsules: [{from: [0, 0, -0.07], to: [0, 0, 0.01], radius: 50 mm}]
  - name: panda_joint7
    xyz: [0.088, 0, 0]
    rpy: [90 deg, 0, 0]
    lower: -2.8973 rad
    upper: 2.8973 rad
    speed: 2.61 rad/s
    effort: 12 N m
    mass: 1.495522
    centre: [0.001721, 0.00136, 0.100485]
    inertia: [0.01653, 0.014107, 0.006677, 0.000395, -0.000707, -0.001051]
    capsules:
      - {from: [0, 0, -0.06], to: [0, 0, 0.08], radius: 40 mm}
      - {from: [0.039, 0.039, 0.082], to: [0.046, 0.046, 0.082], radius: 30 mm}
      - {from: [-0.035, -0.035, 0.147], to: [0.035, 0.035, 0.147], radius: 40 mm}
      - {from: [-0.035, -0.035, 0.207], to: [0.035, 0.035, 0.207], radius: 20 mm}
tool: {xyz: [0, 0, 0.2104], rpy: [0, 0, -45 deg]} # between the fingertips

joint_limits:
  speed: [2.175, 2.175, 2.175, 2.175, 2.61, 2.61, 2.61]
  accel: [15, 7.5, 10, 12.5, 15, 20, 20]
  jerk: [7500, 3750, 5000, 6250, 7500, 10000, 10000]

grasp: {offset: [0, 0, 0.01], rotation: [-2.00782454731 rad, -0.912834315435 rad, -1.21674021867 rad]}
workspace: {table: 0}
ready: [-35 deg, -15 deg, 0, -140 deg, 0, 200 deg, 45 deg]
park: [0, -45 deg, 0, -135 deg, 0, 90 deg, 45 deg]
