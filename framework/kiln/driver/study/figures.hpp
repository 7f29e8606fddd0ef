// A study's table. Each case is one flat row: its settings, its status, and what was measured.
#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <string>
#include <vector>

#include "kiln/driver/study/parameter_sweep.hpp"
#include "kiln/driver/study/peaks.hpp"
#include "kiln/driver/summary.hpp"

namespace kiln::internal {

using Json = nlohmann::ordered_json;

/// A row with a case's settings and status: "waiting", "interrupted", "ok", "failed" or "skipped".
Json case_row(const ParameterSweep& sweep, int index, const std::string& status, const std::string& message = "");

/// Adds the figures of a case's repeated runs. A time or throughput is their median.
void add_figures(Json& row, const std::vector<Summary>& runs, const std::optional<Peaks>& peaks);

/// Adds to rows[index] the order at which each error has fallen, from the case with the next coarser mesh or step.
void add_orders(Json& rows, int index, const ParameterSweep& sweep);

/// If the sweep has `ranks`, adds to each row its speed-up and parallel efficiency, against the same case on the
/// fewest.
void add_scaling(Json& rows, const ParameterSweep& sweep);

/// Adds how a row's throughputs compare with a baseline's row. Returns a line for each one whose best run is slower
/// than the baseline's worst by more than the margin.
std::vector<std::string> compare_speeds(Json& row, const Json& baseline, double margin);

/// The row's main figures, on one line.
std::string headline(const Json& row);

}  // namespace kiln::internal
