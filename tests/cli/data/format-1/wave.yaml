# The deck behind the two files of format 1 in this folder, which every later version must open. Never rewrite them.
app: wave
mesh: {box: {elements: [3, 2]}}
degree: 2
materials: {all: {speed: 1}}
boundaries: {xmax: {absorbing: true}, ymin: {u: 0.1 * sin(5 * t)}}
initial: {u: y * cos(pi * x)}
time: {end: 0.2, step: 0.01}
reproducible: true
report:
  size: {l2_norm: u}
checkpoint: {every: 5}
