// The loops of the explicit time stepper, for M u'' + C u' + force = 0. A null `damping` stands for C = 0.
#pragma once

namespace kiln::kernel {

/// Half a step of v and a whole step of u. The force is cleared for the next apply.
struct KickAndDrift {
  double step;
  const double *mass, *damping;
  double *force, *u, *v;

  void operator()(long i) const {
    const double old_u = u[i], old_v = v[i], drag = damping ? damping[i] * old_v : 0;
    const double new_v = old_v - step / 2 * (force[i] + drag) / mass[i];
    v[i] = new_v;
    u[i] = old_u + step * new_v;
    force[i] = 0;
  }
};

/// The other half step of v, implicit in the damping.
struct Kick {
  double step;
  const double *mass, *damping, *force;
  double* v;

  void operator()(long i) const {
    const double drag = damping ? damping[i] : 0;
    v[i] -= step / 2 * (force[i] + drag * v[i]) / (mass[i] + step / 2 * drag);
  }
};

/// Turns the listed entries of `later` into difference quotients.
struct ListedSlopes {
  double interval;
  const int* entries;
  const double* earlier;
  double* later;

  void operator()(long k) const { later[entries[k]] = (later[entries[k]] - earlier[entries[k]]) / interval; }
};

struct CountUnphysical {
  static constexpr int sums = 2;
  const double *mass, *damping;

  void operator()(long i, double* terms) const {
    terms[0] = mass[i] > 0 ? 0 : 1;
    terms[1] = !damping || damping[i] >= 0 ? 0 : 1;
  }
};

}  // namespace kiln::kernel
