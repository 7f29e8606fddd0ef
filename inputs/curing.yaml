# Half of a long bead of resin, 40 mm wide, bonded to a warm mould. See docs/history-tutorial.md.
# Expected values: all of it cures and returns to the mould's temperature, and nothing pulls it off the mould.
app: custom
qfunction:
  file: curing.hpp
  name: Curing
  fields: {T: {}, u: {components: 2}}
mesh: {box: {elements: [6, 4], upper: [0.02, 0.012]}}
degree: 2
materials:
  all: {capacity: 1.8e6, conductivity: 0.3, heat_of_cure: 1.5e8, rate: 2e5, activation: 6000,
        shear: 1.1e9, bulk: 3.3e9, expansion: 6e-5, shrinkage: 0.01, room: 293}
boundaries:
  xmin: {u0: 0}
  ymin: {T: 333, u: 0}
initial: {T: 293}
time: {end: 6000, step: 50}
report:
  cured: {min: state, expect: 1, within: 1e-5}
  hottest: {max: T, expect: 333, within: 0.01}
  pull: {reaction: u1, over: ymin, expect: 0, within: 1}
  sag: {probe: u1, at: [0, 0.012]}
