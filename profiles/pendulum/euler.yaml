# Euler's method feeds energy into the swing. Compare it with large-swing, which is the same
# pendulum under the adaptive integrator, then try --set step=0.1ms or --set integrator=rk4.
base: large-swing
integrator: euler
step: 2 ms
