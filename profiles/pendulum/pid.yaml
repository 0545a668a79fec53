# The rig's PID lifts a pendulum to 30 degrees and holds it there through a knock and a load.
# Try --set pid=off, --set pid.ki=0, --set disturbances.sine=on or --set disturbances.noise=on.
model: simple
links:
  - {mass: 0.25, length: 0.5, friction: 0.005}
pid: {angle: 30 deg, kp: 6, ki: 15, kd: 0.9, limit: 3 N m}
disturbances:
  impulse: {amount: 0.1 N m s, at: 3 s}
  step: {amount: -0.5 N m, at: 6 s}
  sine: {on: false, amount: 0.2 N m, frequency: 0.7 Hz}
  noise: {on: false, amount: 0.3 N m}
duration: 10
