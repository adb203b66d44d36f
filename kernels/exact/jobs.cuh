// Sharing games among warps, in launches that are short enough for a card that drives a screen.
//
// A thread block is one warp. Games differ a thousandfold in cost, so each warp takes the next game
// when it is free. Once its time is up, it lists the game in hand as paused, and takes no more.
#pragma once
#include "exact/tables.cuh"

constexpr i64 CYCLES_A_LAUNCH = 1 << 28;  // under 0.2 s at 1.4 GHz

// How many warps share a multiprocessor, which limits the registers of each.
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000 || WARPS < 16
#define RESIDENT_WARPS WARPS
#else  // which may hold no more than 16 blocks
#define RESIDENT_WARPS 16
#endif

// What every launch is given.
struct Job {
  const u32* games;  // the numbers of those to work on
  u32* paused;       // a list, with room for a game from each warp
  u32* outgrown;     // a list, with room for every game
  u32* counts;       // of the games that are taken, paused and outgrown
  u8* tables;        // a Tables for each warp
  const double* log_factorial;
  u32 count;
  u32 total_mines;
};

// One warp's part in a job.
struct Worker {
  Workspace work;
  i64 deadline;

  __device__ Worker(const Job& job) : deadline(clock64() + CYCLES_A_LAUNCH) {
    __shared__ u16 map[PLACES];
    work = {map, reinterpret_cast<Tables*>(job.tables) + blockIdx.x, job.log_factorial};
  }

  __device__ bool is_late() const { return vote(clock64() > deadline); }

  // Returns the number of the next game, or -1 if there is none or no time for one.
  __device__ i64 take(const Job& job) const {
    if (is_late()) return -1;
    const u32 index = from_lane(lane() == 0 ? atomicAdd(job.counts, 1u) : 0, 0);
    return index < job.count ? i64(job.games[index]) : -1;
  }
};

// Lists a game that is not finished, for a later launch.
__device__ inline void hand_back(const Job& job, i64 game, Status status) {
  if (lane() == 0 && status == PAUSED) job.paused[atomicAdd(job.counts + 1, 1u)] = game;
  if (lane() == 0 && status == OUTGROWN) job.outgrown[atomicAdd(job.counts + 2, 1u)] = game;
}

// Tells the host how much to allocate for each warp.
extern "C" __global__ void table_bytes(u64* bytes) { *bytes = sizeof(Tables); }
