# A home-built arm of geared closed-loop steppers on Modbus. It is no particular machine: every
# figure here is an estimate, to be replaced with those of yours.
name: modbus-arm
rate: 50 Hz

dh:
  - {name: base, d: 0.12, alpha: -90 deg, lower: -150 deg, upper: 150 deg,
     mass: 1.0, centre: [0, 0.03, 0], inertia: [1.5e-3, 1.2e-3, 1.5e-3, 0, 0, 0],
     capsules: [{from: [0, 0.08, 0], to: [0, 0, 0], radius: 50 mm}]}
  - {name: shoulder, theta: -90 deg, a: 0.20, lower: -80 deg, upper: 100 deg,
     mass: 0.8, centre: [-0.08, 0, 0], inertia: [4e-4, 4e-3, 4e-3, 0, 0, 0],
     capsules: [{from: [-0.2, 0, 0], to: [0, 0, 0], radius: 35 mm}]}
  - {name: elbow, theta: 90 deg, a: 0.20, lower: -70 deg, upper: 75 deg,
     mass: 0.5, centre: [-0.10, 0, 0], inertia: [2e-4, 2e-3, 2e-3, 0, 0, 0],
     capsules: [{from: [-0.2, 0, 0], to: [0, 0, 0], radius: 24 mm}]}
  - {name: wrist_pitch, theta: -90 deg, alpha: -90 deg, lower: -120 deg, upper: 120 deg,
     mass: 0.25, centre: [0, 0, 0.03], inertia: [1.5e-4, 1.5e-4, 1e-4, 0, 0, 0],
     capsules: [{from: [0, 0, 0], to: [0, 0, 0.05], radius: 24 mm}]}
  - {name: wrist_roll, d: 0.12, lower: -150 deg, upper: 150 deg,
     mass: 0.1, centre: [0, 0, -0.04], inertia: [8e-5, 8e-5, 5e-5, 0, 0, 0],
     capsules: [{from: [0, 0, -0.07], to: [0, 0, 0], radius: 15 mm}]}

joint_limits: {speed: 1.5 rad/s, accel: 10 rad/s^2, jerk: 150 rad/s^3}

servos:
  stiffness: 60 N m/rad
  damping: 2.5 N m s/rad
  rotor_inertia: 0.005 kg m^2
  friction: 0.15 N m
  gear_stiffness: 600 N m/rad
  stall_torque: 8 N m
  free_speed: 5 rad/s
  resolution: 0.002 deg
  delay: 30 ms
  voltage: 24 V
sim: {backlash: 0.15 deg}

grasp: {rotation: [180 deg, -90 deg, 0], level: 0.5, cup_mass: 30 g}
workspace: {table: 0}
ready: [0, 0, 35 deg, -35 deg, 0]
park: [0, -45 deg, 70 deg, -25 deg, 0]

# One RS485 adapter for each drive. Switch them on with the arm in its park pose: they count from
# there. docs/hardware.md has other layouts, and the format of a map.
arm:
  driver: modbus
  port: /dev/spillrig-arm
  baud: 115200
  modbus:
    map: leadshine
    ports: [shared, /dev/spillrig-arm2, /dev/spillrig-arm3, /dev/spillrig-arm4, /dev/spillrig-arm5]
    gear: 30

imu:
  driver: modbus
  port: /dev/spillrig-imu
  modbus: {map: witmotion}
  fitted: true
  offset: [35 mm, 0, 0] # on the cup's far wall
  rate: 100 Hz
  delay: 8 ms
