# A cup hangs six of its heights below a pivot that is carried 360 mm. With no steering it swings
# on for ever, which is why the rig steers its pivot. Try --set pendulum.ratio=3 and 9.
model: spherical
links:
  - {mass: 0.2}
pendulum: {ratio: 6}
pivot: {move: [0, 360 mm, 0], time: 1.6 s}
duration: 6
