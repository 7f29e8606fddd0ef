# A quarter of a mound of groundwater that sinks for 35 days, in metres and seconds. This is Barenblatt's solution.
app: aquifer
mesh: {box: {elements: [4, 4], upper: [100, 100]}}
degree: 2
parameters: {K: 1e-4, S: 0.2, age: 1e6, b: S / (8 * K)}
materials:
  all: {conductivity: K, specific_yield: S}
boundaries:
  xmax: {head: &exact 10 * sqrt(age / (age + t)) - b * (x^2 + y^2) / (age + t)}
  ymax: {head: *exact}
initial: *exact
time: {end: 3e6, step: 5e4}
report:
  crest: {probe: h, at: [0, 0], expect: 5, within: 1e-3}
  water: {integral: S * h, expect: S * 1e4 * (5 - 5 / 12), within: 1}
  error: {l2_norm: h - 10 * sqrt(age / (age + t)) + b * (x^2 + y^2) / (age + t), expect: 0, within: 0.05}
sweep: {time.step: [1e5, 5e4, 2.5e4]}
