#include "kiln/comm/communicator.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <numeric>

#include "kiln/core/error.hpp"

namespace kiln {
namespace {

// MPI counts are ints, so long messages travel in pieces.
constexpr Size piece_bytes = Size{1} << 30;

bool mpi_has_ended() {
  int ended = 0;
  MPI_Finalized(&ended);
  return ended != 0;
}

void start_mpi() {
  int started = 0;
  MPI_Initialized(&started);
  if (started != 0) return;
  // A program started without mpirun then skips Open MPI's helper daemon and its search for network cards.
  if (std::getenv("OMPI_COMM_WORLD_SIZE") == nullptr && std::getenv("PMIX_RANK") == nullptr &&
      std::getenv("PMI_RANK") == nullptr) {
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    // Such programs would all share one session folder, and remove it under each other.
    setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
    setenv("OMPI_MCA_pml", "ob1", 0);
  }
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  std::atexit([] {
    if (!mpi_has_ended()) MPI_Finalize();
  });
}

MPI_Comm duplicate(MPI_Comm parent) {
  start_mpi();
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(parent, &copy);
  return copy;
}

MPI_Datatype type_of(const int*) { return MPI_INT; }
MPI_Datatype type_of(const unsigned*) { return MPI_UNSIGNED; }
MPI_Datatype type_of(const Size*) { return MPI_INT64_T; }
MPI_Datatype type_of(const double*) { return MPI_DOUBLE; }

// The first letter says which kind of error the rest describes.
std::string encode(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const InputError& error) {
    return std::string("I") + error.what();
  } catch (const SolveError& error) {
    return std::string("S") + error.what();
  } catch (const std::bad_alloc&) {
    return "EOut of host memory. Use more nodes, a coarser mesh or a lower degree.";
  } catch (const std::exception& error) {
    return std::string("E") + error.what();
  }
}

}  // namespace

Communicator::Communicator(MPI_Comm parent) : Communicator(Adopt{}, duplicate(parent)) {}

Communicator::Communicator(Adopt, MPI_Comm handle)
    : handle_(new MPI_Comm(handle), [](MPI_Comm* owned) {
        if (!mpi_has_ended()) MPI_Comm_free(owned);
        delete owned;
      }) {
  MPI_Comm_rank(handle, &rank_);
  MPI_Comm_size(handle, &size_);
}

Communicator Communicator::split(int colour) const {
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split(handle(), colour, rank_, &part);
  return {Adopt{}, part};
}

Communicator Communicator::node() const {
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Comm_split_type(handle(), MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &part);
  return {Adopt{}, part};
}

void Communicator::barrier() const { MPI_Barrier(handle()); }

template <class T>
void Communicator::reduce(std::span<T> values, MPI_Op operation) const {
  if (size_ == 1) return;
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), type_of(values.data()), operation,
                handle());
}
template void Communicator::reduce(std::span<int>, MPI_Op) const;
template void Communicator::reduce(std::span<unsigned>, MPI_Op) const;
template void Communicator::reduce(std::span<Size>, MPI_Op) const;
template void Communicator::reduce(std::span<double>, MPI_Op) const;

Size Communicator::sum_before(Size value) const {
  Size through = 0;
  MPI_Scan(&value, &through, 1, MPI_INT64_T, MPI_SUM, handle());
  return through - value;
}

Size Communicator::total(const std::vector<int>& counts) { return std::reduce(counts.begin(), counts.end(), Size{0}); }

std::vector<int> Communicator::all_counts(Size mine) const {
  if (const Size all = sum(mine); all > std::numeric_limits<int>::max()) {
    throw Error("Cannot gather {} items on every rank: MPI's limit is 2^31 - 1.", all);
  }
  std::vector<int> counts(size_);
  const int count = static_cast<int>(mine);
  MPI_Allgather(&count, 1, MPI_INT, counts.data(), 1, MPI_INT, handle());
  return counts;
}

void Communicator::all_gather_items(const void* mine, void* all, const std::vector<int>& counts, int item_bytes) const {
  std::vector<int> starts(size_);
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  MPI_Datatype item = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(item_bytes, MPI_BYTE, &item);
  MPI_Type_commit(&item);
  MPI_Allgatherv(mine, counts[rank_], item, all, counts.data(), starts.data(), item, handle());
  MPI_Type_free(&item);
}

void Communicator::broadcast_bytes(void* data, Size bytes, int root) const {
  for (Size done = 0; done < bytes; done += piece_bytes) {
    const int count = static_cast<int>(std::min(piece_bytes, bytes - done));
    MPI_Bcast(static_cast<std::byte*>(data) + done, count, MPI_BYTE, root, handle());
  }
}

std::vector<Size> Communicator::incoming_bytes(const std::vector<std::span<const std::byte>>& sends) const {
  std::vector<Size> outgoing(size_), incoming(size_);
  for (int r = 0; r < size_; ++r) outgoing[r] = std::ssize(sends.at(r));
  MPI_Alltoall(outgoing.data(), 1, MPI_INT64_T, incoming.data(), 1, MPI_INT64_T, handle());
  return incoming;
}

void Communicator::exchange_bytes(const std::vector<std::span<const std::byte>>& sends,
                                  const std::vector<std::span<std::byte>>& receives) const {
  std::vector<MPI_Request> requests;
  const auto post = [&](auto start, auto bytes, int peer) {
    for (Size done = 0; done < std::ssize(bytes); done += piece_bytes) {
      const int count = static_cast<int>(std::min(piece_bytes, std::ssize(bytes) - done));
      start(bytes.data() + done, count, MPI_BYTE, peer, 0, handle(), &requests.emplace_back());
    }
  };
  for (int r = 0; r < size_; ++r) post(MPI_Irecv, receives[r], r);
  for (int r = 0; r < size_; ++r) post(MPI_Isend, sends[r], r);
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
}

void Communicator::share_failure(const std::exception_ptr& failure) const {
  const int first = min(failure ? rank_ : size_);
  if (first == size_) return;
  std::string message = rank_ == first ? encode(failure) : "";
  broadcast(message, first);
  if (message[0] == 'I') throw InputError(message.substr(1));
  if (message[0] == 'S') throw SolveError(message.substr(1));
  throw Error(message.substr(1));
}

}  // namespace kiln
