format: 1
name: unplug-imu
cup.radius: 30 mm
cup.fill: 60 mm
cup.height: 80 mm
cup.liquid.density: 998.2 kg/m^3
cup.liquid.viscosity: 1.002 mPa s
strategy: tilt
pendulum.ratio: 6
speed: 1
limits.wave: 2 mm
limits.residual: auto
limits.corridor: 20 mm
limits.heave: 0.3
limits.spread: 0.05
limits.spill_risk: 0.5
start: [0.3 m, -0.18 m, 0.14 m]
steps.1.move.to: [0.3 m, 0.18 m, 0.14 m]
steps.1.move.duration: 2.2 s
steps.2.dwell: 0.5 s
rig_name: modbus-arm
rate: 50 Hz
exact: false
joints.1.name: base
joints.1.lower: -150 deg
joints.1.upper: 150 deg
joints.1.mass: 1 kg
joints.1.centre: [0 m, 1.8369701987210296e-18 m, 0.09 m]
joints.1.inertia: [0.0015 kg m^2, 0.0015 kg m^2, 0.0012 kg m^2, 0 kg m^2, 0 kg m^2, 1.8369701987210308e-20 kg m^2]
joints.1.axis: [0, 0, 1]
joints.2.name: shoulder
joints.2.lower: -80 deg
joints.2.upper: 100 deg
joints.2.mass: 0.8 kg
joints.2.centre: [7.34788079488412e-18 m, -0.12000000000000001 m, 0 m]
joints.2.inertia: [0.004 kg m^2, 0.0004 kg m^2, 0.004 kg m^2, 2.2043642384652355e-19 kg m^2, 0 kg m^2, 0 kg m^2]
joints.2.xyz: [0 m, 0 m, 0.12 m]
joints.2.rpy: [-90 deg, 0 deg, 0 deg]
joints.2.axis: [0, 0, 1]
joints.3.name: elbow
joints.3.lower: -70 deg
joints.3.upper: 75 deg
joints.3.mass: 0.5 kg
joints.3.centre: [6.1232339957367663e-18 m, 0.1 m, 0 m]
joints.3.inertia: [0.002 kg m^2, 0.0002 kg m^2, 0.002 kg m^2, -1.1021821192326178e-19 kg m^2, 0 kg m^2, 0 kg m^2]
joints.3.xyz: [1.2246467991473533e-17 m, -0.2 m, 0 m]
joints.3.rpy: [0 deg, 0 deg, -90 deg]
joints.3.axis: [0, 0, 1]
joints.4.name: wrist_pitch
joints.4.lower: -120 deg
joints.4.upper: 120 deg
joints.4.mass: 0.25 kg
joints.4.centre: [0.03 m, 1.8369701987210296e-18 m, 1.8369701987210296e-18 m]
joints.4.inertia: [0.0001 kg m^2, 0.00015 kg m^2, 0.00015 kg m^2, -3.0616169978683817e-21 kg m^2, -3.0616169978683817e-21 kg m^2, -1.874699728327321e-37 kg m^2]
joints.4.xyz: [1.2246467991473533e-17 m, 0.2 m, 0 m]
joints.4.rpy: [0 deg, 0 deg, 90 deg]
joints.4.axis: [0, 0, 1]
joints.5.name: wrist_roll
joints.5.lower: -150 deg
joints.5.upper: 150 deg
joints.5.mass: 0.1 kg
joints.5.centre: [0 m, 0 m, 0.079999999999999988 m]
joints.5.inertia: [8e-05 kg m^2, 8e-05 kg m^2, 5e-05 kg m^2, 0 kg m^2, 0 kg m^2, 0 kg m^2]
joints.5.xyz: [0 m, -0 m, 0 m]
joints.5.rpy: [-90 deg, 0 deg, -90 deg]
joints.5.axis: [0, 0, 1]
tool.xyz: [0 m, 0 m, 0.12 m]
joint_limits.speed: 1.5 rad/s
joint_limits.accel: 10 rad/s^2
joint_limits.jerk: 150 rad/s^3
servos.stiffness: 60 N m/rad
servos.damping: 2.5 N m s/rad
servos.rotor_inertia: 0.005 kg m^2
servos.friction: 0.15 N m
servos.backlash: auto
servos.gear_stiffness: 600 N m/rad
servos.stall_torque: 8 N m
servos.free_speed: 5 rad/s
servos.resolution: 0.002 deg
servos.delay: 30 ms
servos.voltage: 24 V
grasp.rotation: [180 deg, -90 deg, 0 deg]
grasp.level: 0.5
grasp.cup_mass: 30 g
grasp.extra_mass: 0 kg
imu.fitted: true
imu.offset: [0.035 m, 0 m, 0 m]
imu.delay: 8 ms
imu.rate: 100 Hz
workspace.table: 0 m
workspace.clearance: 5 mm
workspace.low: [none, none, none]
workspace.high: [none, none, none]
ready: [0 deg, 0 deg, 35 deg, -35 deg, 0 deg]
park: [0 deg, -45 deg, 70 deg, -25 deg, 0 deg]
control.controller: pid
pid.kp: 0.1
pid.ki: 3 1/s
pid.kd: 0 s
pid.filter: 20 ms
pid.limit: 15 deg
control.sag_gain: 1 1/s
control.feedforward: true
control.crossing: 0.1 s
control.give: auto
imu.tolerance: 1.2 deg
servos.uncertainty: auto
arm.driver: modbus
arm.port: /dev/spillrig-arm
arm.baud: 115200
arm.ids: [1, 2, 3, 4, 5]
arm.watchdog: 0.5 s
gripper.open: 50 deg
gripper.closed: -50 deg
gripper.effort: 0.25
imu.driver: modbus
imu.port: /dev/spillrig-imu
imu.baud: 115200
imu.id: 80
arm.modbus.ports: [shared, /dev/spillrig-arm2, /dev/spillrig-arm3, /dev/spillrig-arm4, /dev/spillrig-arm5]
arm.modbus.stop_bits: 1
arm.modbus.timeout: 20 ms
arm.modbus.gear: 30
arm.modbus.zero: park
arm.modbus.map.name: leadshine
arm.modbus.map.turnaround: 0.64 ms
arm.modbus.map.silence: 0.6 ms
arm.modbus.map.start.1.expect.holding: 1
arm.modbus.map.start.1.expect.input: none
arm.modbus.map.start.1.expect.mask: 65535
arm.modbus.map.start.1.expect.is: 10000
arm.modbus.map.start.1.expect.is_not: none
arm.modbus.map.start.1.expect.what: "it is not set to 10000 pulses a turn; run \x22spillrig setup\x22"
arm.modbus.map.start.2.expect.holding: 325
arm.modbus.map.start.2.expect.input: none
arm.modbus.map.start.2.expect.mask: 65535
arm.modbus.map.start.2.expect.is: 8
arm.modbus.map.start.2.expect.is_not: none
arm.modbus.map.start.2.expect.what: "the bus cannot switch it off; run \x22spillrig setup\x22"
arm.modbus.map.start.3.write.register: 3856
arm.modbus.map.start.3.write.words: [0x602C, 0x602D, 0x602A, 0x602B, 0x1003, 0x0001]
arm.modbus.map.start.4.expect.holding: 3840
arm.modbus.map.start.4.expect.input: none
arm.modbus.map.start.4.expect.count: 6
arm.modbus.map.start.4.expect.offset: 5
arm.modbus.map.start.4.expect.mask: 65535
arm.modbus.map.start.4.expect.is: 10000
arm.modbus.map.start.4.expect.is_not: none
arm.modbus.map.start.4.expect.what: "its mapping block does not work"
arm.modbus.map.setup.bauds.1.baud: 38400
arm.modbus.map.setup.bauds.1.code: none
arm.modbus.map.setup.bauds.2.baud: 115200
arm.modbus.map.setup.bauds.2.code: none
arm.modbus.map.setup.bauds.3.baud: 19200
arm.modbus.map.setup.bauds.3.code: none
arm.modbus.map.setup.bauds.4.baud: 9600
arm.modbus.map.setup.bauds.4.code: none
arm.modbus.map.setup.baud_register: none
arm.modbus.map.setup.settings.1.holding: 1
arm.modbus.map.setup.settings.1.is: 10000
arm.modbus.map.setup.settings.1.from: none
arm.modbus.map.setup.settings.1.what: "pulses in a turn"
arm.modbus.map.setup.settings.2.holding: 325
arm.modbus.map.setup.settings.2.is: 8
arm.modbus.map.setup.settings.2.from: none
arm.modbus.map.setup.settings.2.what: "let the bus switch it on and off"
arm.modbus.map.setup.after.1.write.register: 6145
arm.modbus.map.setup.after.1.write.words: [0x2211]
arm.modbus.map.setup.after.2.wait: 1.4 s
arm.modbus.map.setup.after.3.expect.holding: 6401
arm.modbus.map.setup.after.3.expect.input: none
arm.modbus.map.setup.after.3.expect.mask: 65535
arm.modbus.map.setup.after.3.expect.is: 21845
arm.modbus.map.setup.after.3.expect.is_not: none
arm.modbus.map.setup.after.3.expect.what: "it could not save its settings"
arm.modbus.map.setup.after.3.expect.within: 2 s
arm.modbus.map.setup.note: "A new drive holds from power-on, and lets go with this change. Rest the arm in its park pose first."
arm.modbus.map.target.register: 25088
arm.modbus.map.target.words: [0x0011, position_high, position_low, speed, 10, 10, 0, 0x0010]
arm.modbus.map.target_counts: 10000
arm.modbus.map.speed_unit: 6 deg/s
arm.modbus.map.top_speed: 3000
arm.modbus.map.position.holding: 3840
arm.modbus.map.position.input: none
arm.modbus.map.position.count: 6
arm.modbus.map.position.type: int32
arm.modbus.map.position_counts: 10000
arm.modbus.map.commanded.holding: 3840
arm.modbus.map.commanded.input: none
arm.modbus.map.commanded.count: 6
arm.modbus.map.commanded.offset: 2
arm.modbus.map.commanded.type: int32
arm.modbus.map.enabled.holding: 3840
arm.modbus.map.enabled.input: none
arm.modbus.map.enabled.count: 6
arm.modbus.map.enabled.offset: 4
arm.modbus.map.enabled.mask: 2
arm.modbus.map.enabled.is: 2
arm.modbus.map.enabled.is_not: none
arm.modbus.map.moving.holding: 3840
arm.modbus.map.moving.input: none
arm.modbus.map.moving.count: 6
arm.modbus.map.moving.offset: 4
arm.modbus.map.moving.mask: 4
arm.modbus.map.moving.is: 4
arm.modbus.map.moving.is_not: none
arm.modbus.map.fault.holding: 3840
arm.modbus.map.fault.input: none
arm.modbus.map.fault.count: 6
arm.modbus.map.fault.offset: 4
arm.modbus.map.fault.mask: 1
arm.modbus.map.fault.is: 1
arm.modbus.map.fault.is_not: none
arm.modbus.map.fault.what: "its alarm is on"
arm.modbus.map.restarted.holding: 3840
arm.modbus.map.restarted.input: none
arm.modbus.map.restarted.count: 6
arm.modbus.map.restarted.offset: 5
arm.modbus.map.restarted.mask: 65535
arm.modbus.map.restarted.is: none
arm.modbus.map.restarted.is_not: 10000
arm.modbus.map.fault_kind: electrical
arm.modbus.map.alarm.holding: 8707
arm.modbus.map.alarm.input: none
arm.modbus.map.alarms.1.code: 1
arm.modbus.map.alarms.1.kind: electrical
arm.modbus.map.alarms.1.what: overcurrent
arm.modbus.map.alarms.2.code: 2
arm.modbus.map.alarms.2.kind: voltage
arm.modbus.map.alarms.2.what: overvoltage
arm.modbus.map.alarms.3.code: 64
arm.modbus.map.alarms.3.kind: electrical
arm.modbus.map.alarms.3.what: "its current sensing has failed"
arm.modbus.map.alarms.4.code: 128
arm.modbus.map.alarms.4.kind: overload
arm.modbus.map.alarms.4.what: "its shaft is locked"
arm.modbus.map.alarms.5.code: 256
arm.modbus.map.alarms.5.kind: electrical
arm.modbus.map.alarms.5.what: "its auto-tuning has failed"
arm.modbus.map.alarms.6.code: 512
arm.modbus.map.alarms.6.kind: electrical
arm.modbus.map.alarms.6.what: "its EEPROM has failed"
arm.modbus.map.enable.1.hold: required
arm.modbus.map.enable.2.write.register: 15
arm.modbus.map.enable.2.write.words: [1]
arm.modbus.map.enable.3.expect.holding: 4099
arm.modbus.map.enable.3.expect.input: none
arm.modbus.map.enable.3.expect.mask: 2
arm.modbus.map.enable.3.expect.is: 2
arm.modbus.map.enable.3.expect.is_not: none
arm.modbus.map.enable.3.expect.what: "it does not switch on"
arm.modbus.map.enable.3.expect.within: 0.3 s
arm.modbus.map.enable.4.hold: required
arm.modbus.map.disable.1.write.register: 15
arm.modbus.map.disable.1.write.words: [0]
arm.modbus.map.stop.1.write.register: 24578
arm.modbus.map.stop.1.write.words: [0x0040]
arm.modbus.map.stop.2.expect.holding: 4099
arm.modbus.map.stop.2.expect.input: none
arm.modbus.map.stop.2.expect.mask: 4
arm.modbus.map.stop.2.expect.is: 0
arm.modbus.map.stop.2.expect.is_not: none
arm.modbus.map.stop.2.expect.what: "it does not stop"
arm.modbus.map.stop.2.expect.within: 0.5 s
arm.modbus.map.stop.3.hold: required
arm.modbus.map.reset.1.write.register: 6145
arm.modbus.map.reset.1.write.words: [0x1111]
arm.modbus.map.reset.2.wait: 0.1 s
imu.modbus.stop_bits: 1
imu.modbus.timeout: 20 ms
imu.modbus.map.name: witmotion
imu.modbus.map.turnaround: 3 ms
imu.modbus.map.silence: standard
imu.modbus.map.setup.bauds.1.baud: 9600
imu.modbus.map.setup.bauds.1.code: 2
imu.modbus.map.setup.bauds.2.baud: 115200
imu.modbus.map.setup.bauds.2.code: 6
imu.modbus.map.setup.bauds.3.baud: 230400
imu.modbus.map.setup.bauds.3.code: 7
imu.modbus.map.setup.bauds.4.baud: 57600
imu.modbus.map.setup.bauds.4.code: 5
imu.modbus.map.setup.bauds.5.baud: 38400
imu.modbus.map.setup.bauds.5.code: 4
imu.modbus.map.setup.bauds.6.baud: 19200
imu.modbus.map.setup.bauds.6.code: 3
imu.modbus.map.setup.bauds.7.baud: 4800
imu.modbus.map.setup.bauds.7.code: 1
imu.modbus.map.setup.baud_register: 4
imu.modbus.map.setup.settings.1.holding: 31
imu.modbus.map.setup.settings.1.is: 3
imu.modbus.map.setup.settings.1.from: none
imu.modbus.map.setup.settings.1.what: "a 42 Hz filter"
imu.modbus.map.setup.settings.2.holding: 99
imu.modbus.map.setup.settings.2.is: 1
imu.modbus.map.setup.settings.2.from: 0
imu.modbus.map.setup.settings.2.what: "no zeroing of a slow gyro"
imu.modbus.map.setup.before.1.write.register: 105
imu.modbus.map.setup.before.1.write.words: [0xB588]
imu.modbus.map.setup.before.2.wait: 50 ms
imu.modbus.map.setup.after.1.write.register: 0
imu.modbus.map.setup.after.1.write.words: [0]
imu.modbus.map.setup.after.2.wait: 0.1 s
imu.modbus.map.accel.holding: 52
imu.modbus.map.accel.input: none
imu.modbus.map.accel.count: 6
imu.modbus.map.accel.type: int16
imu.modbus.map.accel_unit: 0.0047900390625 m/s^2
imu.modbus.map.gyro.holding: 52
imu.modbus.map.gyro.input: none
imu.modbus.map.gyro.count: 6
imu.modbus.map.gyro.offset: 3
imu.modbus.map.gyro.type: int16
imu.modbus.map.gyro_unit: 0.06103515625 deg/s
safety.following: 8 deg
safety.stuck: 3 deg
safety.range: 3 deg
safety.speed: 1.3
safety.tilt: 12 deg
safety.spill_risk: 0.85
safety.disagreement: 8 deg
safety.shock: 6 m/s^2
safety.silence: 0.1 s
safety.bad_frames: 0.25
safety.missed: 0.25 s
safety.voltage_low: 0.6
safety.voltage_high: 1.3
safety.temperature: 65 C
safety.trust_imu: true
faults.1.unplug.target: imu
faults.1.unplug.at: 0.9 s
faults.1.unplug.for: 0.3 s
expect.fault: imu_unplugged
expect.within: 10 ms
expect.spill_risk.max: 0.8
sim.mismatch: 0.15
sim.backlash: 0.15 deg
sim.centre.stiffness: auto
sim.centre.damping: auto
sim.centre.rotor_inertia: auto
sim.centre.friction: auto
sim.centre.backlash: auto
sim.centre.delay: auto
sim.centre.extra_mass: auto
sim.liquid_spread: 0.03
sim.gyro_noise: 0.07 deg/s
sim.gyro_bias: 1 deg/s
sim.accel_noise: 0.01 m/s^2
sim.accel_bias: 0.05 m/s^2
sim.imu_mounting: 0.5 deg
sim.step: 1.25 ms
sim.parked: false
