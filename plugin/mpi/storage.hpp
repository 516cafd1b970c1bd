#pragma once

#include <bit>
#include <cstdint>
#include <cstdlib>
#include <utility>

// The standard containers need the C++ runtime, and throw when memory runs out. These need neither, and
// report a failure in their result.

namespace sadvise::preload {

/// Zeroed values of a plain type. It is empty if there was no memory.
template <class Value>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t size)
      : values_(static_cast<Value*>(std::calloc(size, sizeof(Value)))),
        size_(values_ != nullptr ? size : 0) {}
  Buffer(const Buffer&) = delete;
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Buffer() { std::free(values_); }

  /// Not zeroed, for data that is about to be written.
  static Buffer uninitialised(std::size_t size) {
    Buffer buffer;
    buffer.values_ = static_cast<Value*>(std::malloc(size * sizeof(Value)));
    buffer.size_ = buffer.values_ != nullptr ? size : 0;
    return buffer;
  }

  void swap(Buffer& other) noexcept {
    std::swap(values_, other.values_);
    std::swap(size_, other.size_);
  }

  bool empty() const { return size_ == 0; }
  std::size_t size() const { return size_; }
  Value* begin() const { return values_; }
  Value* end() const { return values_ + size_; }
  Value& operator[](std::size_t index) const { return values_[index]; }

 private:
  Value* values_ = nullptr;
  std::size_t size_ = 0;
};

/// A hash table from words to plain values, whose memory grows with its keys.
template <class Value>
class Map {
 public:
  /// Null if the key was never added.
  Value* find(std::uintptr_t key) const {
    if (slots_.empty()) return nullptr;
    Slot& slot = slot_of(key);
    return slot.is_used ? &slot.value : nullptr;
  }

  /// A new value is zero. Null if there is no memory for it.
  Value* find_or_add(std::uintptr_t key) {
    if (Value* const known = find(key)) return known;
    if (2 * used_ >= slots_.size() && !grow()) return nullptr;
    ++used_;
    return &(slot_of(key) = {key, {}, true}).value;
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const Slot& slot : slots_) {
      if (slot.is_used) visit(slot.key, slot.value);
    }
  }

 private:
  struct Slot {
    std::uintptr_t key;
    Value value;
    bool is_used;
  };

  /// Fibonacci hashing with linear probing.
  Slot& slot_of(std::uintptr_t key) const {
    std::size_t index = (key * 0x9e3779b97f4a7c15U) >> (64 - std::countr_zero(slots_.size()));
    while (slots_[index].is_used && slots_[index].key != key) index = (index + 1) & (slots_.size() - 1);
    return slots_[index];
  }

  bool grow() {
    Buffer<Slot> other(slots_.empty() ? 8 : 2 * slots_.size());
    if (other.empty()) return false;
    slots_.swap(other);
    for (const Slot& slot : other) {
      if (slot.is_used) slot_of(slot.key) = slot;
    }
    return true;
  }

  Buffer<Slot> slots_;
  std::size_t used_ = 0;
};

}  // namespace sadvise::preload
