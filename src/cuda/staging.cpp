#include "cuda/staging.h"

#include <algorithm>
#include <atomic>
#include <utility>

namespace gpuvec::cuda {
namespace {

constexpr std::size_t slot_bytes = std::size_t{2} << 20;
constexpr std::size_t smallest_chunk = std::size_t{256} << 10;
// More threads than this add pinned memory and no speed.
constexpr std::size_t max_lanes = 16;
// The driver takes its own copy of so few bytes at once. A slot would have to wait for the stream.
constexpr std::size_t most_inline_bytes = std::size_t{64} << 10;

struct Chunk {
  std::size_t offset, bytes;
};

}  // namespace

// Hands out a transfer's chunks to whichever lane is free. An empty chunk means the end.
class Staging::Chunks {
 public:
  Chunks(std::size_t total, std::size_t lanes) : total_(total) {
    // Short transfers take short chunks, so that copying and sending still overlap.
    while (chunk_bytes_ > smallest_chunk && chunk_bytes_ * lanes * 2 > total) chunk_bytes_ /= 2;
  }

  std::size_t count() const { return (total_ + chunk_bytes_ - 1) / chunk_bytes_; }

  Chunk next() {
    const std::size_t offset = std::min(taken_.fetch_add(chunk_bytes_), total_);
    return {offset, std::min(chunk_bytes_, total_ - offset)};
  }

 private:
  std::size_t total_;
  std::size_t chunk_bytes_ = slot_bytes;
  std::atomic<std::size_t> taken_ = 0;
};

std::size_t Staging::open_lanes(std::size_t wanted) {
  try {
    while (lanes_.size() < wanted) {
      lanes_.push_back({Slot{make_pinned(slot_bytes), make_event()},
                        Slot{make_pinned(slot_bytes), make_event()}});
    }
  } catch (const Error& error) {
    if (error.fault() != Fault::out_of_memory || lanes_.empty()) throw;
  }
  return std::min(wanted, lanes_.size());
}

void Staging::in_lanes(std::size_t bytes, const std::function<void(Lane&, Chunks&)>& work) {
  const std::size_t available = std::min(static_cast<std::size_t>(threads_.size()), max_lanes);
  Chunks chunks(bytes, available);
  const std::size_t lanes = open_lanes(std::min(available, (chunks.count() + 1) / 2));
  threads_.run(lanes, [&](std::size_t lane) {
    check(cudaSetDevice(device_), "selecting the device");
    work(lanes_[lane], chunks);
  });
}

void Staging::copy(Slot& slot, void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  check(cudaMemcpyAsync(to, from, bytes, kind, stream_), "starting a transfer");
  check(cudaEventRecord(slot.idle.get(), stream_), "starting a transfer");
}

void Staging::upload(void* destination, std::size_t bytes, const Fill& fill) {
  if (bytes <= most_inline_bytes) {
    small_.resize(most_inline_bytes);
    fill(small_.data(), 0, bytes);
    return check(
        cudaMemcpyAsync(destination, small_.data(), bytes, cudaMemcpyHostToDevice, stream_),
        "uploading");
  }
  in_lanes(bytes, [&](Lane& lane, Chunks& chunks) {
    for (Chunk chunk = chunks.next(); chunk.bytes > 0; chunk = chunks.next()) {
      Slot& slot = lane[0];
      check(cudaEventSynchronize(slot.idle.get()), "uploading");
      fill(slot.memory.get(), chunk.offset, chunk.bytes);
      copy(slot, static_cast<char*>(destination) + chunk.offset, slot.memory.get(), chunk.bytes,
           cudaMemcpyHostToDevice);
      std::swap(lane[0], lane[1]);
    }
  });
}

void Staging::download(const void* source, std::size_t bytes, const Drain& drain) {
  in_lanes(bytes, [&](Lane& lane, Chunks& chunks) {
    const auto request = [&](Slot& slot) {
      const Chunk chunk = chunks.next();
      if (chunk.bytes > 0) {
        copy(slot, slot.memory.get(), static_cast<const char*>(source) + chunk.offset, chunk.bytes,
             cudaMemcpyDeviceToHost);
      }
      return chunk;
    };
    for (Chunk chunk = request(lane[0]); chunk.bytes > 0;) {
      const Chunk following = request(lane[1]);
      check(cudaEventSynchronize(lane[0].idle.get()), "downloading");
      drain(lane[0].memory.get(), chunk.offset, chunk.bytes);
      std::swap(lane[0], lane[1]);
      chunk = following;
    }
  });
}

}  // namespace gpuvec::cuda
