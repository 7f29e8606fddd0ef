// libCEED's mass and Laplace operators from its gallery, with the geometry stored at each quadrature point.
#pragma once

#include <ceed.h>

#include <string>
#include <vector>

#include "lattice.hpp"

inline CeedVector upload(Ceed ceed, std::vector<double>& values) {
  CeedVector result;
  CeedVectorCreate(ceed, static_cast<CeedSize>(values.size()), &result);
  CeedVectorSetArray(result, CEED_MEM_HOST, CEED_COPY_VALUES, values.data());
  return result;
}

inline CeedOperator gallery_operator(Ceed ceed, const std::string& name) {
  CeedQFunction qfunction;
  CeedOperator result;
  CeedQFunctionCreateInteriorByName(ceed, name.c_str(), &qfunction);
  CeedOperatorCreate(ceed, qfunction, CEED_QFUNCTION_NONE, CEED_QFUNCTION_NONE, &result);
  return result;
}

// The nodal values of function(point, component), with what libCEED needs to evaluate them.
struct Field {
  Field(Ceed ceed, const Lattice& lattice, CeedBasis shape, bool interleaved, const auto& function) : basis(shape) {
    CeedInt per_element;
    CeedBasisGetNumNodes(basis, &per_element);
    CeedBasisGetNumComponents(basis, &components);
    const size_t nodes = lattice.points.size();
    const size_t node_stride = interleaved ? components : 1, component_stride = interleaved ? 1 : nodes;
    values.resize(components * nodes);
    for (size_t i = 0; i < nodes; ++i)
      for (int c = 0; c < components; ++c)
        values[i * node_stride + c * component_stride] = function(lattice.points[i], c);
    vector = upload(ceed, values);
    std::vector<CeedInt> offsets = lattice.offsets;
    for (CeedInt& offset : offsets) offset *= node_stride;
    elements = offsets.size() / per_element;
    CeedElemRestrictionCreate(ceed, elements, per_element, components, component_stride, values.size(), CEED_MEM_HOST,
                              CEED_COPY_VALUES, offsets.data(), &restriction);
  }

  CeedInt components, elements;
  std::vector<double> values;
  CeedVector vector;
  CeedElemRestriction restriction;
  CeedBasis basis;
};

struct StoredGeometry {
  StoredGeometry(Ceed ceed, const Field& x, bool for_mass) : is_mass(for_mass) {
    CeedBasisGetNumQuadraturePoints(x.basis, &points);
    const int per_point = is_mass ? 1 : 6;
    const CeedSize size = CeedSize{x.elements} * points * per_point;
    CeedElemRestrictionCreateStrided(ceed, x.elements, points, per_point, size, CEED_STRIDES_BACKEND, &restriction);
    CeedVectorCreate(ceed, size, &vector);
    CeedOperator build = gallery_operator(ceed, is_mass ? "Mass3DBuild" : "Poisson3DBuild");
    CeedOperatorSetField(build, "dx", x.restriction, x.basis, CEED_VECTOR_ACTIVE);
    CeedOperatorSetField(build, "weights", CEED_ELEMRESTRICTION_NONE, x.basis, CEED_VECTOR_NONE);
    CeedOperatorSetField(build, "qdata", restriction, CEED_BASIS_NONE, CEED_VECTOR_ACTIVE);
    CeedOperatorApply(build, x.vector, vector, CEED_REQUEST_IMMEDIATE);
    CeedOperatorDestroy(&build);
  }

  bool is_mass;
  CeedInt points;  // In an element.
  CeedVector vector;
  CeedElemRestriction restriction;
};

// v = A u, for a field u that outlives it.
class Product {
 public:
  Product(Ceed ceed, const StoredGeometry& geometry, const Field& u) : u_(u) {
    const bool is_mass = geometry.is_mass;
    const std::string prefix = u.components == 3 ? "Vector3" : "";
    operator_ = gallery_operator(ceed, prefix + (is_mass ? "MassApply" : "Poisson3DApply"));
    CeedOperatorSetField(operator_, is_mass ? "u" : "du", u.restriction, u.basis, CEED_VECTOR_ACTIVE);
    CeedOperatorSetField(operator_, "qdata", geometry.restriction, CEED_BASIS_NONE, geometry.vector);
    CeedOperatorSetField(operator_, is_mass ? "v" : "dv", u.restriction, u.basis, CEED_VECTOR_ACTIVE);
    CeedVectorCreate(ceed, static_cast<CeedSize>(u.values.size()), &v_);
  }

  void apply() const { CeedOperatorApply(operator_, u_.vector, v_, CEED_REQUEST_IMMEDIATE); }

  // u . v, after an apply.
  double energy() const {
    const double* v;
    CeedVectorGetArrayRead(v_, CEED_MEM_HOST, &v);
    long double sum = 0;
    for (size_t i = 0; i < u_.values.size(); ++i) sum += static_cast<long double>(u_.values[i]) * v[i];
    CeedVectorRestoreArrayRead(v_, &v);
    return static_cast<double>(sum);
  }

 private:
  const Field& u_;
  CeedOperator operator_;
  CeedVector v_;
};
