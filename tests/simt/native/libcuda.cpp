// The shell of libcuda.so.1. Every call goes on to the function that driver.py gives for its name.
extern "C" {

static void* (*find)(const char* name);

void simt_set_finder(void* (*finder)(const char*)) { find = finder; }

// How cuda.bindings gets at the driver. Names that we lack come back null, and raise if used.
int cuGetProcAddress_v2(const char* name, void** function, int, unsigned long long, int* status) {
  *function = find(name);
  if (status) *status = *function ? 0 : 1;
  return 0;
}

// What programs call by name, to see whether there is a driver.
int cuInit(unsigned flags) { return ((int (*)(unsigned))find("cuInit"))(flags); }
int cuDriverGetVersion(int* version) {
  return ((int (*)(int*))find("cuDriverGetVersion"))(version);
}
}
