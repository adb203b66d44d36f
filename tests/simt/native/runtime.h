// What the scheduler, the checker and a compiled kernel ask of each other.
#pragma once
#include <cstddef>

struct uint3 {
  unsigned x, y, z;
};

namespace simt {

using u64 = unsigned long long;

// Memory that a launch may touch. Mirrored in kernel.py, as is Launch.
struct Region {
  char* base;
  size_t size;
  size_t grain;  // the smallest piece that two threads could own apart
  const char* name;
  bool shared;
};

struct Launch {
  void (*kernel)(void** arguments);
  void** arguments;
  uint3 grid, block;
  Region* regions;
  size_t region_count;
  u64 seed;
  u64 access_budget;  // of one block, beyond which it counts as hung
  bool metered;
  u64 asked[2], moved[2];  // bytes that warps read and wrote, and the size of those sectors
  char fault[512];
  void* sites[2];  // the code that faulted, and the code that it raced with
  bool switches_at_every_atomic;  // and not just at half of them
};

enum class Access { READ, WRITE, ATOMIC_READ, ATOMIC_WRITE };
enum class WarpCall { SYNC, VOTE, SHUFFLE };

// The scheduler, for kernels.
int meet_block(bool vote, int line);  // returns how many threads voted true
u64 meet_warp(WarpCall call, unsigned mask, u64 value, int source_lane, int line);

// The scheduler, for the checker.
struct Moment {
  unsigned block;  // counted from 1 in the order that blocks run; 0 is never
  unsigned time;
  int thread;
};
extern Launch* launch;
Moment now();
bool is_ordered_before_now(Moment);
bool is_on_a_stack(const void*);
void maybe_switch();
[[noreturn]] void fault(const char* format, ...) __attribute__((format(printf, 1, 2)));

// The checker.
void check(const volatile void* address, size_t size, Access);
void begin_checking_block();
void end_checking();

// The meter.
void meter(const void* site, const char* address, size_t size, bool writes);
void end_metering();

}  // namespace simt
