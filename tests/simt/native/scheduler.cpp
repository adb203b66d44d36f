// Runs a launch on one CPU thread, with a fiber for each CUDA thread.
//
// Blocks run one after another, and warps and lanes start, in an order drawn from the seed. A
// fiber runs until it must wait for others, or until the checker switches at an atomic. The
// earliest in the order always goes next, so a warp runs as far ahead as CUDA would let it.
#include <sys/mman.h>
#include <ucontext.h>

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <numeric>
#include <random>
#include <vector>

#include "runtime.h"

uint3 threadIdx, blockIdx, blockDim, gridDim;

namespace simt {

Launch* launch;

namespace {

constexpr int MAX_THREADS = 1024, WARP = 32;
constexpr size_t STACK_BYTES = 128 << 10, GUARD_BYTES = 64 << 10;

enum class State { READY, AT_BARRIER, AT_WARP_CALL, DONE };

// What __builtin_setjmp fills. It is several times faster than the C library's setjmp.
using JumpBuffer = void* [5];

struct Fiber {
  JumpBuffer resume;
  bool started;
  uint3 index;  // its threadIdx
  State state;
  int rank;  // its place in this block's order
  int line;  // where it waits
  WarpCall call;
  unsigned mask;
  int source_lane;
  u64 offered, received;
};

Fiber fibers[MAX_THREADS];
unsigned synced[MAX_THREADS][WARP];  // when a thread last met each lane of its warp in __syncwarp
char* stacks;
JumpBuffer host;
std::mt19937_64 chance;

// The block that is running.
int thread_count, current;
int by_rank[MAX_THREADS];
u64 ready_ranks[MAX_THREADS / 64];
unsigned lanes_waiting[MAX_THREADS / WARP];
unsigned block_number, clock, last_barrier;
int arrived, votes, barrier_result, barrier_line;

void make_ready(int thread) {
  fibers[thread].state = State::READY;
  ready_ranks[fibers[thread].rank / 64] |= 1ull << fibers[thread].rank % 64;
}

// The first of these ready ranks in a word of ready_ranks. Its thread is then no longer ready.
int take_first(int word, u64 candidates) {
  const int bit = __builtin_ctzll(candidates);
  ready_ranks[word] ^= 1ull << bit;
  return by_rank[word * 64 + bit];
}

// The first ready thread; -1 if there is none.
int take_ready() {
  for (int word = 0; word * 64 < thread_count; word++)
    if (ready_ranks[word]) return take_first(word, ready_ranks[word]);
  return -1;
}

// The same from a rank on, wrapping round.
int take_ready_from(int from_rank) {
  const int words = (thread_count + 63) / 64;
  for (int step = 0; step <= words; step++) {
    const int word = (from_rank / 64 + step) % words;
    const u64 candidates = ready_ranks[word] & (step ? ~0ull : ~0ull << from_rank % 64);
    if (candidates) return take_first(word, candidates);
  }
  return -1;
}

void fiber_main();

// setcontext makes a system call, so it only starts a fiber. Later switches use longjmp.
[[noreturn, gnu::noinline]] void start_fiber(int thread) {
  fibers[thread].started = true;
  static ucontext_t start;
  getcontext(&start);
  start.uc_stack.ss_sp = stacks + thread * STACK_BYTES + GUARD_BYTES;
  start.uc_stack.ss_size = STACK_BYTES - GUARD_BYTES - thread % 61 * 64;  // spread over the cache
  makecontext(&start, fiber_main, 0);
  setcontext(&start);
  __builtin_unreachable();
}

// Goes on with a thread or, given -1, the host. GCC forbids a longjmp in its setjmp's function.
[[noreturn, gnu::noinline]] void jump_to(int thread) {
  if (thread < 0) __builtin_longjmp(host, 1);
  current = thread;
  threadIdx = fibers[thread].index;
  if (!fibers[thread].started) start_fiber(thread);
  __builtin_longjmp(fibers[thread].resume, 1);
}

// Returns once this thread runs again, with what it last received in a warp call. meet_warp can so
// end in a tail call, which matters because the processor mispredicts each return after a switch.
u64 switch_to(int thread) {
  if (thread != current && !__builtin_setjmp(fibers[current].resume)) jump_to(thread);
  return fibers[current].received;
}

void fiber_main() {
  for (;;) {
    launch->kernel(launch->arguments);
    fibers[current].state = State::DONE;
    switch_to(take_ready());
  }
}

void draw_order() {
  static std::vector<int> warps;
  warps.resize((thread_count + WARP - 1) / WARP);
  std::iota(warps.begin(), warps.end(), 0);
  std::shuffle(warps.begin(), warps.end(), chance);
  int rank = 0;
  for (int warp : warps) {
    const int flip = chance() % WARP;
    for (int lane = 0; lane < WARP; lane++) {
      const int thread = warp * WARP + (lane ^ flip);
      if (thread < thread_count) by_rank[fibers[thread].rank = rank++] = thread;
    }
  }
}

void run_block(u64 index) {
  blockIdx = {unsigned(index % gridDim.x), unsigned(index / gridDim.x % gridDim.y),
              unsigned(index / gridDim.x / gridDim.y)};
  block_number++;
  last_barrier = ++clock;
  arrived = votes = 0;
  memset(ready_ranks, 0, sizeof ready_ranks);
  memset(lanes_waiting, 0, sizeof lanes_waiting);
  draw_order();
  for (int thread = 0; thread < thread_count; thread++) make_ready(thread);
  begin_checking_block();
  if (!__builtin_setjmp(host)) jump_to(take_ready());

  for (int thread = 0; thread < thread_count && !*launch->fault; thread++)
    if (fibers[thread].state != State::DONE)
      snprintf(launch->fault, sizeof launch->fault,
               "block %llu, thread %d: divergent %s at line %d, which other threads never reach",
               index, thread, fibers[thread].state == State::AT_BARRIER ? "barrier" : "warp call",
               fibers[thread].line);
}

void reserve_stacks() {
  stacks = (char*)mmap(nullptr, MAX_THREADS * STACK_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  for (int thread = 0; thread < MAX_THREADS; thread++)
    mprotect(stacks + thread * STACK_BYTES, GUARD_BYTES, PROT_NONE);
}

}  // namespace

int meet_block(bool vote, int line) {
  if (arrived && line != barrier_line)
    fault("divergent barrier: line %d here, and line %d in other threads", line, barrier_line);
  fibers[current].state = State::AT_BARRIER;
  fibers[current].line = barrier_line = line;
  votes += vote;
  if (++arrived == thread_count) {
    barrier_result = votes;
    arrived = votes = 0;
    last_barrier = ++clock;
    for (int thread = 0; thread < thread_count; thread++) make_ready(thread);
  }
  switch_to(take_ready());
  return barrier_result;
}

u64 meet_warp(WarpCall call, unsigned mask, u64 value, int source_lane, int line) {
  const int first = current / WARP * WARP, lane = current % WARP;
  Fiber *warp = fibers + first, &self = fibers[current];
  if (thread_count - first < WARP) mask &= (1u << (thread_count - first)) - 1;
  if (!(mask >> lane & 1)) fault("line %d: this lane is not in its own mask", line);
  if (call == WarpCall::SHUFFLE && !(mask >> source_lane & 1))
    fault("line %d: a shuffle from lane %d, which is not in the mask", line, source_lane);
  self.state = State::AT_WARP_CALL;
  self.line = line, self.call = call, self.mask = mask;
  self.offered = value, self.source_lane = source_lane;

  unsigned& waiting = lanes_waiting[first / WARP];
  waiting |= 1u << lane;
  if ((waiting & mask) == mask) {
    unsigned ballot = 0;
    for (int other = 0; other < WARP; other++) {
      if (!(mask >> other & 1)) continue;
      if (warp[other].line != line || warp[other].call != call || warp[other].mask != mask)
        fault("divergent warp call: line %d here, and line %d in lane %d", line, warp[other].line,
              other);
      ballot |= unsigned(warp[other].offered & 1) << other;
    }
    waiting &= ~mask;
    clock += call == WarpCall::SYNC;  // votes and shuffles do not order memory
    for (int other = 0; other < WARP; other++) {
      if (!(mask >> other & 1)) continue;
      Fiber& fiber = warp[other];
      fiber.received = call == WarpCall::SHUFFLE ? warp[fiber.source_lane].offered : ballot;
      for (int met = 0; call == WarpCall::SYNC && met < WARP; met++)
        if (mask >> met & 1) synced[first + other][met] = clock;
      make_ready(first + other);
    }
  }
  return switch_to(take_ready());
}

Moment now() { return {block_number, clock, current}; }

bool is_ordered_before_now(Moment then) {
  if (then.block != block_number) return then.block == 0;
  if (then.thread == current || then.time < last_barrier) return true;
  return then.thread / WARP == current / WARP &&
         then.time < synced[current][then.thread % WARP];
}

bool is_on_a_stack(const void* address) {
  return size_t((const char*)address - stacks) < MAX_THREADS * STACK_BYTES;
}

void maybe_switch() {
  if (!launch->switches_at_every_atomic && chance() % 2) return;
  const int other = take_ready_from(chance() % thread_count);
  if (other < 0) return;
  make_ready(current);
  switch_to(other);
}

void fault(const char* format, ...) {
  const int used = snprintf(launch->fault, sizeof launch->fault, "block (%u, %u, %u), thread %d: ",
                            blockIdx.x, blockIdx.y, blockIdx.z, current);
  va_list values;
  va_start(values, format);
  vsnprintf(launch->fault + used, sizeof launch->fault - used, format, values);
  va_end(values);
  jump_to(-1);
}

extern "C" void simt_launch(Launch* job) {
  if (!stacks) reserve_stacks();
  launch = job;
  gridDim = job->grid, blockDim = job->block;
  thread_count = blockDim.x * blockDim.y * blockDim.z;
  block_number = clock = 0;
  chance.seed(job->seed);
  memset(synced, 0, thread_count * sizeof *synced);
  for (unsigned thread = 0; thread < unsigned(thread_count); thread++)
    fibers[thread].index = {thread % blockDim.x, thread / blockDim.x % blockDim.y,
                            thread / blockDim.x / blockDim.y};

  std::vector<u64> blocks(u64(gridDim.x) * gridDim.y * gridDim.z);
  std::iota(blocks.begin(), blocks.end(), 0);
  std::shuffle(blocks.begin(), blocks.end(), chance);
  for (size_t i = 0; i < blocks.size() && !*job->fault; i++) run_block(blocks[i]);

  if (*job->fault)  // fibers stopped in mid-kernel must start afresh
    for (Fiber& fiber : fibers) fiber.started = false;
  end_checking();
}

}  // namespace simt
