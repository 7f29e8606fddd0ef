/// The C++ twin of src/lib.rs.
struct Fisher {
  double diffusivity = 1, crowding = 0, rate = 0;
  KILN_FIELDS(diffusivity, crowding, rate)

  auto operator()(const auto& at) const {
    return Integrand{rate * at.u * (at.u - 1), diffusivity * (1 + crowding * at.u * at.u) * at.grad_u};
  }
};
