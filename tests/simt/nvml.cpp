// A libnvidia-ml for the real pynvml. nvml.py keeps its state in files, which all processes share.
// With OLD_DRIVER it has the two functions that drivers have since replaced, and else the new ones.
#include <strings.h>

#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

namespace {

enum Status { OK, UNINITIALIZED, INVALID_ARGUMENT, NOT_SUPPORTED, NOT_FOUND = 6 };
constexpr int TIMEOUT = 10, BAD_VERSION = 25;

struct Card {
  const char* folder;  // its number in CUDA's order
} cards[] = {{"1"}, {"0"}};

int starts = 0;

// Takes a file's next word. The last one stays, to be given again. A missing file gives "".
std::string next_word(const std::string& name) {
  const char* root = std::getenv("SIMT_NVML_STATE");
  std::string path = std::string(root ? root : "") + "/" + name;
  std::ifstream file(path);
  std::vector<std::string> words(std::istream_iterator<std::string>(file), {});
  if (words.size() > 1) {
    std::ofstream rest(path);
    for (size_t i = 1; i < words.size(); i++) rest << words[i] << ' ';
  }
  return words.empty() ? "" : words[0];
}

// A word is a value or, after "!", the status to fail with.
template <class Value>
int answer(const std::string& name, Value* value) {
  std::string word = next_word(name);
  if (word.empty()) return NOT_SUPPORTED;
  if (word[0] == '!') return std::stoi(word.substr(1));
  *value = std::stoll(word);
  return OK;
}

template <class Value>
int reading(Card* card, const char* name, Value* value) {
  return starts ? answer(std::string(card->folder) + "/" + name, value) : UNINITIALIZED;
}

int find(const char* key, const char* wanted, Card** found) {
  if (!starts) return UNINITIALIZED;
  for (Card& card : cards) {
    if (strcasecmp(next_word(std::string(card.folder) + "/" + key).c_str(), wanted) == 0) {
      *found = &card;
      return OK;
    }
  }
  return NOT_FOUND;
}

struct Temperature {
  unsigned version, sensor;
  int celsius;
};

struct FieldValue {
  unsigned id, scope;
  long long timestamp, latency;
  unsigned type, status, value, upper_half;
};

struct Event {
  Card* card;
  unsigned long long type, data;
};

Card* watched;  // the one card of the one event set

}  // namespace

extern "C" {

int simt_starts() { return starts; }

int nvmlInitWithFlags(unsigned) {
  int unused;
  int status = answer("start", &unused);
  if (status == OK) starts++;
  return status;
}

int nvmlShutdown() {
  if (!starts) return UNINITIALIZED;
  starts--;
  return OK;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, Card** card) {
  if (index >= std::size(cards)) return INVALID_ARGUMENT;
  *card = &cards[index];
  return OK;
}

int nvmlDeviceGetHandleByUUID(const char* uuid, Card** card) { return find("uuid", uuid, card); }

int nvmlDeviceGetHandleByPciBusId_v2(const char* address, Card** card) {
  return find("pci_address", address, card);
}

#ifdef OLD_DRIVER
int nvmlDeviceGetTemperature(Card* card, unsigned sensor, unsigned* celsius) {
  return sensor == 0 ? reading(card, "temperature_c", celsius) : INVALID_ARGUMENT;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(Card* card, unsigned long long* bits) {
  return reading(card, "throttle_bits", bits);
}
#else
int nvmlDeviceGetTemperatureV(Card* card, Temperature* query) {
  if (query->version != (1 << 24 | sizeof(Temperature))) return BAD_VERSION;
  return query->sensor == 0 ? reading(card, "temperature_c", &query->celsius) : INVALID_ARGUMENT;
}

int nvmlDeviceGetCurrentClocksEventReasons(Card* card, unsigned long long* bits) {
  return reading(card, "throttle_bits", bits);
}
#endif

int nvmlDeviceGetPowerUsage(Card* card, unsigned* milliwatts) {
  return reading(card, "power_w", milliwatts);
}

int nvmlDeviceGetEnforcedPowerLimit(Card* card, unsigned* milliwatts) {
  return reading(card, "power_limit_w", milliwatts);
}

int nvmlDeviceGetClockInfo(Card* card, unsigned clock, unsigned* mhz) {
  if (clock != 1 && clock != 2) return NOT_SUPPORTED;
  return reading(card, clock == 1 ? "sm_clock_mhz" : "memory_clock_mhz", mhz);
}

int nvmlDeviceGetUtilizationRates(Card* card, unsigned* gpu_and_memory) {
  gpu_and_memory[1] = 0;
  return reading(card, "utilisation_percent", &gpu_and_memory[0]);
}

int nvmlDeviceGetTotalEccErrors(Card* card, unsigned kind, unsigned period, unsigned long long* n) {
  if (kind > 1 || period != 0) return NOT_SUPPORTED;
  return reading(card, kind == 0 ? "corrected" : "uncorrected", n);
}

int nvmlDeviceGetFieldValues(Card* card, int, FieldValue* field) {
  field->type = 1;  // unsigned int
  field->status = field->id == 82 ? reading(card, "memory_temperature_c", &field->value) : 3;
  return OK;
}

int nvmlDeviceGetRemappedRows(Card* card, unsigned*, unsigned*, unsigned* pending,
                              unsigned* failed) {
  const int status = reading(card, "remap_pending", pending);
  return status ? status : reading(card, "remap_failed", failed);
}

#define READING(function, name) \
  int nvmlDeviceGet##function(Card* card, unsigned* value) { return reading(card, name, value); }
READING(RetiredPagesPendingStatus, "pages_pending")
READING(PcieReplayCounter, "replays")
READING(CurrPcieLinkWidth, "link_width")
READING(MaxPcieLinkWidth, "max_link_width")

int nvmlEventSetCreate(void** set) { return *set = &watched, OK; }
int nvmlEventSetFree(void*) { return OK; }

int nvmlDeviceRegisterEvents(Card* card, unsigned long long types, void*) {
  return watched = card, types == 8 ? OK : NOT_SUPPORTED;
}

int nvmlEventSetWait_v2(void*, Event* event, unsigned) {
  *event = {watched, 8, 0};
  const int status = reading(watched, "xid", &event->data);
  return status ? status : event->data ? OK : TIMEOUT;
}
}
