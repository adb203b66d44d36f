// Checks every memory access of a kernel: its bounds, its alignment, and whether it races.
//
// Kernels are compiled with -fsanitize=thread and linked to the hooks below instead of to the
// sanitizer. For each grain of memory that a launch touches, a shadow remembers who last did what.
#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <unordered_map>

#include "runtime.h"

namespace simt {
namespace {

const char* const NAMES[] = {"read", "write", "volatile read", "atomic write"};
constexpr int KINDS = 4;
constexpr size_t PAGE_GRAINS = 64;

struct Witness {
  Moment moment;
  int site;  // from the kernel's entry, to keep this small
};

// Two of each kind, since a later thread can be one of them but not both.
struct Shadow {
  Witness witnesses[KINDS][2];
};

std::unordered_map<u64, std::unique_ptr<Shadow[]>> pages;
u64 accesses;

Shadow& shadow_of(const Region& region, size_t grain) {
  auto& page = pages[u64(&region - launch->regions) << 48 | grain / PAGE_GRAINS];
  if (!page) page = std::make_unique<Shadow[]>(PAGE_GRAINS);
  return page[grain % PAGE_GRAINS];
}

bool writes(Access kind) { return kind == Access::WRITE || kind == Access::ATOMIC_WRITE; }
bool is_atomic(Access kind) { return kind == Access::ATOMIC_READ || kind == Access::ATOMIC_WRITE; }
bool conflict(Access a, Access b) {
  return (writes(a) || writes(b)) && !(is_atomic(a) && is_atomic(b));
}

size_t distance(const Region& region, const char* address) {
  const char* end = region.base + region.size;
  return address < region.base ? region.base - address : address < end ? 0 : address - end + 1;
}

// The kernel's own constants, which the compiler keeps beside its code.
bool is_constant(const void* address) {
  Dl_info there, kernel;
  return dladdr(address, &there) && dladdr((void*)launch->kernel, &kernel) &&
         there.dli_fbase == kernel.dli_fbase;
}

const Region* region_of(const char* address, size_t size, Access kind) {
  const Region *first = launch->regions, *end = first + launch->region_count;
  for (const Region* region = first; region < end; region++)
    if (address >= region->base && address + size <= region->base + region->size) return region;
  const Region* nearest = std::min_element(first, end, [&](const Region& a, const Region& b) {
    return distance(a, address) < distance(b, address);
  });
  const bool beside_one = nearest != end && distance(*nearest, address) < 2048;
  if (kind == Access::READ && !beside_one && is_constant(address)) return nullptr;
  if (nearest == end) fault("out-of-bounds %s, with no array at all", NAMES[int(kind)]);
  fault("out-of-bounds %s of %zu bytes, at byte %td of %s, which has %zu", NAMES[int(kind)], size,
        address - nearest->base, nearest->name, nearest->size);
}

void check_grain(const Region& region, size_t grain, Access kind, bool reads, int site) {
  auto& witnesses = shadow_of(region, grain).witnesses;
  const size_t byte = grain * region.grain;
  // Each block has shared memory of its own, so what another did there does not count.
  const auto counts = [&](const Witness& w) {
    return w.moment.block != 0 && (!region.shared || w.moment.block == now().block);
  };
  const auto concurrent = [&](const Witness& w) {
    return counts(w) && !is_ordered_before_now(w.moment);
  };

  if (region.shared && reads && !counts(witnesses[int(Access::WRITE)][0]) &&
      !counts(witnesses[int(Access::ATOMIC_WRITE)][0]))
    fault("uninitialised %s at byte %zu of %s", NAMES[int(kind)], byte, region.name);
  for (int other = 0; other < KINDS; other++) {
    if (!conflict(kind, Access(other))) continue;
    for (const Witness& witness : witnesses[other]) {
      if (!concurrent(witness)) continue;
      launch->sites[1] = (char*)launch->kernel + witness.site;
      fault("race at byte %zu of %s: this %s against a %s by thread %d of %s block", byte,
            region.name, NAMES[int(kind)], NAMES[other], witness.moment.thread,
            witness.moment.block == now().block ? "this" : "another");
    }
  }
  for (Witness& witness : witnesses[int(kind)]) {
    if (concurrent(witness)) continue;
    witness = {now(), site};
    break;
  }
}

void check_access(const volatile void* pointer, size_t size, size_t alignment, Access kind,
                  bool reads, void* return_address) {
  const char* address = (const char*)pointer;
  if (is_on_a_stack(address)) return;
  if (is_atomic(kind)) maybe_switch();
  char* site = (char*)return_address - 1;
  launch->sites[0] = site;
  if (++accesses > launch->access_budget)
    fault("hang: over %llu memory accesses in one block", launch->access_budget);
  if (size_t(address) % alignment) fault("misaligned %s of %zu bytes", NAMES[int(kind)], size);
  if (const Region* region = region_of(address, size, kind)) {
    const size_t offset = address - region->base;
    if (launch->metered && !region->shared) meter(site, address, size, writes(kind));
    for (size_t grain = offset / region->grain; grain * region->grain < offset + size; grain++)
      check_grain(*region, grain, kind, reads, site - (char*)launch->kernel);
  }
  launch->sites[0] = nullptr;
}

struct SourceLine {
  const char* file;
  unsigned line;
};

}  // namespace

#define CALLER __builtin_return_address(0)

void check(const volatile void* address, size_t size, Access kind) {
  check_access(address, size, size, kind, true, CALLER);
}

void begin_checking_block() {
  accesses = 0;
  for (size_t i = 0; i < launch->region_count; i++)
    if (const Region& region = launch->regions[i]; region.shared)
      memset(region.base, 0xA5, region.size);
}

void end_checking() {
  pages.clear();
  end_metering();
}

#define ACCESS_HOOKS(N)                                                                          \
  void __tsan_read##N(void* p) { check_access(p, N, N, Access::READ, true, CALLER); }            \
  void __tsan_write##N(void* p) { check_access(p, N, N, Access::WRITE, false, CALLER); }         \
  void __tsan_volatile_read##N(void* p) {                                                        \
    check_access(p, N, N, Access::ATOMIC_READ, true, CALLER);                                    \
  }                                                                                              \
  void __tsan_volatile_write##N(void* p) {                                                       \
    check_access(p, N, N, Access::ATOMIC_WRITE, false, CALLER);                                  \
  }

#define UNDEFINED_HOOK(name, what)                                         \
  void __ubsan_handle_##name(SourceLine* at) {                             \
    fault("undefined behaviour: " what " at %s:%u", at->file, at->line);   \
  }

extern "C" {
ACCESS_HOOKS(1) ACCESS_HOOKS(2) ACCESS_HOOKS(4) ACCESS_HOOKS(8) ACCESS_HOOKS(16)
void __tsan_read_range(void* p, size_t n) { check_access(p, n, 1, Access::READ, true, CALLER); }
void __tsan_write_range(void* p, size_t n) { check_access(p, n, 1, Access::WRITE, false, CALLER); }
void __tsan_init() {}

UNDEFINED_HOOK(type_mismatch_v1, "a misaligned pointer")
UNDEFINED_HOOK(out_of_bounds, "an out-of-bounds index")
UNDEFINED_HOOK(add_overflow, "signed overflow")
UNDEFINED_HOOK(sub_overflow, "signed overflow")
UNDEFINED_HOOK(mul_overflow, "signed overflow")
UNDEFINED_HOOK(negate_overflow, "signed overflow")
UNDEFINED_HOOK(divrem_overflow, "a division by zero")
UNDEFINED_HOOK(shift_out_of_bounds, "a shift by too much")
UNDEFINED_HOOK(float_cast_overflow, "a float that does not fit its integer")
}

}  // namespace simt
