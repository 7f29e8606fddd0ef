# A ring-shaped pulse meets a slow lens. The walls absorb, but the pulse has not yet reached them at the end.
# Expected value: the exact energy of the first state.
app: wave
mesh:
  box: {elements: [20, 20], lower: [-1, -1], upper: [1, 1]}
degree: 6
parameters: {width: 0.07, slowing: 0.5, radius: 0.12}
materials:
  all: {speed: 1 - slowing * exp(-((x - 0.4)^2 + y^2) / radius^2)}
boundaries:
  all: {absorbing: true}
initial: {u: exp(-(x^2 + y^2) / width^2), v: 0}
time: {end: 0.75}   # with no step, Kiln takes a stable one
report:
  energy:
    integral: (v^2 + (1 - slowing * exp(-((x - 0.4)^2 + y^2) / radius^2))^2 * (u_x^2 + u_y^2)) / 2
    expect: pi / 2
    within: 0.01
output: {every: 50, report_every: 10}
