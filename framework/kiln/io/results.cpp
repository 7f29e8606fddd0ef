#include "kiln/io/results.hpp"

#include "kiln/io/vtk/result_files.hpp"
#include "kiln/space/split_space.hpp"

namespace kiln {

ResultField derived_field(std::string name, const Quantity& quantity, const Vector& u, int components,
                          ResultField::Shape shape, double time) {
  const auto& split = quantity.split_space();
  Space target = (split ? split->space : quantity.space()).with_components(components);
  if (quantity.space().turns() && internal::has_directions(shape)) target = target.as_tensor();
  return {std::move(name), quantity.means(target, u, time), shape, split};
}

ResultWriter::ResultWriter(const Space& space, std::string deck)
    : files_(std::make_shared<internal::ResultFiles>(space, std::move(deck))) {}

void ResultWriter::write(const std::filesystem::path& path, const std::vector<ResultField>& fields, double time) const {
  files_->start(path, fields, time);
  files_->finish();
}

}  // namespace kiln
