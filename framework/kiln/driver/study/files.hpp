// The files of a study's folder. Everything here is collective, and takes rank 0's word.
#pragma once

#include <filesystem>

#include "kiln/driver/study/figures.hpp"

namespace kiln::internal {

/// A study.json, or null if the file is missing or holds something else.
Json read_study(const Communicator& ranks, const std::filesystem::path& file);

/// Writes study.json and study.csv.
void write_study(const Communicator& ranks, const std::filesystem::path& folder, const Json& study);

/// Until a study is complete, each change to a row is a line of study.journal, so that the tables need seldom be
/// written.
void append_to_journal(const Communicator& ranks, const std::filesystem::path& folder, const Json& row);
/// Brings the rows of a study.json up to date.
void replay_journal(const Communicator& ranks, const std::filesystem::path& folder, Json& rows);
void remove_journal(const Communicator& ranks, const std::filesystem::path& folder);

/// Writes plot.py, and runs it. Without Matplotlib that is a warning.
void draw_plots(const Communicator& ranks, const std::filesystem::path& folder, const Log& log);

/// Rank 0's value on every rank.
Json from_rank_0(const Communicator& ranks, const Json& value);

}  // namespace kiln::internal
