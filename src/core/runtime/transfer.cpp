#include "core/runtime/transfer.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/graph/passes.h"
#include "core/graph/planner.h"

namespace gpuvec {
namespace {

// At most 2 GB, so that an interrupt is seen within a second.
constexpr i64 transfer_slice = i64{1} << 27;

template <class To, class From>
void convert(void* to, const void* from, std::size_t count) {
  std::transform(static_cast<const From*>(from), static_cast<const From*>(from) + count,
                 static_cast<To*>(to), [](From x) { return ops::to_real<To>(x); });
}

void copy_up(Backend& backend, Type type, void* device, const void* host, i64 count) {
  const auto* source = static_cast<const char*>(host);
  backend.upload(device, bytes_of(type, count),
                 [=](void* staging, std::size_t offset, std::size_t bytes) {
                   if (is_single(type)) {
                     convert<f32, f64>(staging, source + 2 * offset, bytes / sizeof(f32));
                   } else {
                     std::memcpy(staging, source + offset, bytes);
                   }
                 });
}

void copy_down(Backend& backend, Type type, const void* device, void* host, i64 count) {
  auto* destination = static_cast<char*>(host);
  backend.download(device, bytes_of(type, count),
                   [=](const void* staging, std::size_t offset, std::size_t bytes) {
                     if (is_single(type)) {
                       convert<f64, f32>(destination + 2 * offset, staging, bytes / sizeof(f32));
                     } else {
                       std::memcpy(destination + offset, staging, bytes);
                     }
                   });
}

void count_upload(Engine& engine, std::size_t bytes) {
  engine.counts.uploads += static_cast<i64>(bytes > 0);
  engine.counts.bytes_up += bytes;
}

// As much scratch as there is room for, so that reading a lazy value works on a full device.
std::pair<Buffer, i64> allocate_scratch(Memory& memory, Type type, i64 wanted) {
  for (i64 length = transfer_slice; length > Backend::slice_alignment; length /= 2) {
    Buffer buffer = memory.try_allocate(bytes_of(type, std::min(length, wanted)));
    if (buffer) return {std::move(buffer), length};
  }
  return {memory.allocate(bytes_of(type, std::min(Backend::slice_alignment, wanted))),
          Backend::slice_alignment};
}

void download_range(Engine& engine, const NodePtr& node, Range range, void* host) {
  Backend& backend = *engine.backend;
  const Type type = node->type();
  const auto destination = [&](Range slice) {
    return static_cast<char*>(host) + bytes_of(widened(type), slice.begin - range.begin);
  };
  Program program;
  if (!node->is_stored()) {
    program = range.size() == node->length() ? plan_whole(engine, node) : plan_part(engine, node);
  }
  if (node->is_stored()) {  // Planning may have stored it.
    in_slices(engine, range, transfer_slice, [&](Range slice) {
      const char* source = static_cast<const char*>(node->data()) + bytes_of(type, slice.begin);
      copy_down(backend, type, source, destination(slice), slice.size());
    });
  } else if (backend.shares_host_memory() && !is_single(type)) {
    map(engine, program, range, host);
  } else {
    const std::pair<Buffer, i64> scratch = allocate_scratch(engine.memory, type, range.size());
    in_slices(engine, range, scratch.second, [&](Range slice) {
      map(engine, program, slice, scratch.first.get());
      copy_down(backend, type, scratch.first.get(), destination(slice), slice.size());
    });
  }
  engine.has_waited();
}

}  // namespace

NodePtr upload(Engine& engine, Type type, i64 length, const HostReader& read, i64 piece_length) {
  Buffer buffer = engine.memory.allocate(bytes_of(type, length));
  in_slices(engine, {0, length}, piece_length, [&](Range slice) {
    char* destination = static_cast<char*>(buffer.get()) + bytes_of(type, slice.begin);
    copy_up(*engine.backend, type, destination, read(slice), slice.size());
  });
  count_upload(engine, bytes_of(type, length));
  return Node::stored(type, length, std::move(buffer));
}

NodePtr upload(Engine& engine, Type type, i64 length, const void* host) {
  const auto read = [=](Range slice) {
    return static_cast<const char*>(host) + bytes_of(widened(type), slice.begin);
  };
  return upload(engine, type, length, read, transfer_slice);
}

NodePtr borrow(Engine& engine, Type type, i64 length, const void* host) {
  if (!engine.backend->shares_host_memory() || is_single(type)) {
    return upload(engine, type, length, host);
  }
  count_upload(engine, bytes_of(type, length));  // The counts are those of a GPU.
  return Node::stored(type, length, Buffer(const_cast<void*>(host), {}));
}

void download(Engine& engine, const NodePtr& node, Range range, void* host) {
  if (range.size() == 0) return;
  download_range(engine, node, range, host);
  ++engine.counts.downloads;
  engine.counts.bytes_down += bytes_of(node->type(), range.size());
}

std::vector<f64> read_at(Engine& engine, const NodePtr& node, const std::vector<i64>& positions) {
  const auto count = static_cast<i64>(positions.size());
  std::vector<f64> values(positions.size());
  if (count == 0) return values;
  if (count == 1 && node->is_stored() && node->type() == Type::i32) {
    i32 value = 0;
    download_range(engine, node, {positions[0], positions[0] + 1}, &value);
    return {ops::to_real<f64>(value)};
  }
  Buffer buffer = engine.memory.allocate(bytes_of(Type::i64, count));
  copy_up(*engine.backend, Type::i64, buffer.get(), positions.data(), count);
  const NodePtr picked = Node::gather(node, Node::stored(Type::i64, count, std::move(buffer)));
  download_range(engine, to_precision(picked, Type::f64), {0, count}, values.data());
  return values;
}

void read_stored(Engine& engine, const Node& node, Range range, void* host) {
  const char* source = static_cast<const char*>(node.data()) + bytes_of(node.type(), range.begin);
  copy_down(*engine.backend, node.type(), source, host, range.size());
  engine.has_waited();
}

}  // namespace gpuvec
