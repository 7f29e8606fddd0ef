#include "kiln/core/system.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>

#include "kiln/core/error.hpp"

namespace kiln::internal {
namespace {

namespace fs = std::filesystem;

bool can_run(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

std::vector<char*> null_terminated(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

// Adds this process's variables, except those that the settings name.
void inherit_environment(std::vector<std::string>& settings) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "=") + 1);
    const auto sets_it = [&](const std::string& setting) { return setting.starts_with(name); };
    if (std::ranges::none_of(settings, sets_it)) settings.emplace_back(*entry);
  }
}

// Slurm signals every process of a job. A signal that asks this one to stop later must not end its compilers now.
sigset_t signals_to_block() {
  sigset_t blocked;
  pthread_sigmask(SIG_SETMASK, nullptr, &blocked);
  for (const int signal : {SIGTERM, SIGUSR1}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_DFL) sigaddset(&blocked, signal);
  }
  return blocked;
}

}  // namespace

std::string environment(const char* variable, const std::string& fallback) {
  const char* value = std::getenv(variable);
  return value != nullptr && *value != '\0' ? value : fallback;
}

std::optional<std::string> read_whole_file(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return std::nullopt;
  const std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

void write_whole_file(const fs::path& path, std::string_view bytes) {
  std::error_code failure;
  fs::create_directories(path.parent_path(), failure);
  if (failure) throw Error("Cannot make the folder {}: {}.", path.parent_path().string(), failure.message());
  std::ofstream file(path, std::ios::binary);
  file << bytes;
  file.close();
  if (!file) throw Error("Cannot write {}: {}.", path.string(), std::strerror(errno));
}

TemporaryFolder::TemporaryFolder() {
  const std::string parent = environment("TMPDIR", "/tmp");
  std::string name = fs::absolute(parent) / "kiln-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw Error("Cannot make a temporary folder in {}: {}. TMPDIR names another place.", parent, std::strerror(errno));
  }
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TemporaryFolder::read(const std::string& name) const {
  if (std::optional<std::string> bytes = read_whole_file(path_ / name)) return std::move(*bytes);
  throw Error("A compiler reported success, but did not write {}.", name);
}

std::optional<Program> Program::find(const std::vector<std::string>& candidates) {
  for (const std::string& name : candidates) {
    std::istringstream folders(name.find('/') == std::string::npos ? environment("PATH", "/usr/bin:/bin") : ".");
    for (std::string folder; std::getline(folders, folder, ':');) {
      if (const fs::path path = fs::path(folder) / name; can_run(path)) return Program(fs::absolute(path));
    }
  }
  return std::nullopt;
}

std::string Program::identity() const {
  struct stat status{};
  stat(path_.c_str(), &status);
  return fmt::format("{} {} {}", fs::weakly_canonical(path_).string(), status.st_size, status.st_mtime);
}

Program::Result Program::run(const std::vector<std::string>& arguments, const TemporaryFolder& folder,
                             std::vector<std::string> settings, const fs::path& working_folder) const {
  std::vector<std::string> words{path_};
  words.insert(words.end(), arguments.begin(), arguments.end());
  settings.push_back("TMPDIR=" + folder.path().string());
  inherit_environment(settings);
  const fs::path output = folder / "output.txt";

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  posix_spawn_file_actions_addchdir_np(&actions, (working_folder.empty() ? folder.path() : working_folder).c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  const sigset_t blocked = signals_to_block();
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int failure = posix_spawn(&child, path_.c_str(), &actions, &attributes, null_terminated(words).data(),
                                  null_terminated(settings).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw Error("Cannot start {}: {}.", path_.string(), std::strerror(failure));

  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (WIFSIGNALED(status)) throw Error("{} was stopped by signal {}.", path_.string(), WTERMSIG(status));
  return {WEXITSTATUS(status) == 0, read_whole_file(output).value_or("")};
}

}  // namespace kiln::internal
