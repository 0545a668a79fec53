# Each kind of path. They work with every strategy: try --set strategy=level.
name: tour
start: [0.30, -0.12, 0.14]
steps:
  - via: {points: [[0.36, -0.12, 0.14], [0.36, 0, 0.18], [0.32, 0.05, 0.18]]}
  - circle: {centre: [0.32, 0, 0.18], turns: 2}
  - move: {to: [0.32, 0, 0.18]}
  - eight: {size: [80 mm, 200 mm]}
  - table: {file: spiral.csv}
