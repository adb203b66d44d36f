// Counts how well a kernel's accesses would coalesce.
//
// A card serves a warp's request in sectors of 32 bytes. Here, a request is the nth access that
// each of a warp's lanes makes from one place in the code.
#include <cstdint>
#include <map>
#include <tuple>

#include "runtime.h"

namespace simt {
namespace {

constexpr int SECTOR = 32, WARP = 32;

using Place = std::tuple<unsigned, int, const void*>;  // a block, a thread or warp, and the code
std::map<Place, unsigned> visits;
std::map<std::tuple<bool, Place, unsigned, uintptr_t>, uint32_t> sectors;  // a bit a byte

}  // namespace

void meter(const void* site, const char* address, size_t size, bool writes) {
  const Moment moment = now();
  const unsigned nth = visits[{moment.block, moment.thread, site}]++;
  const Place warp = {moment.block, moment.thread / WARP, site};
  for (uintptr_t byte = uintptr_t(address); byte < uintptr_t(address) + size; byte++)
    sectors[{writes, warp, nth, byte / SECTOR}] |= 1u << byte % SECTOR;
}

void end_metering() {
  for (const auto& [request, bytes] : sectors) {
    launch->asked[std::get<0>(request)] += __builtin_popcount(bytes);
    launch->moved[std::get<0>(request)] += SECTOR;
  }
  visits.clear();
  sectors.clear();
}

}  // namespace simt
