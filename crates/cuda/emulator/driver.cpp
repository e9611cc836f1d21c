// The part of the CUDA driver that snarkjet calls, on the CPU. All work is done when enqueued.
#include "block.h"

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <sys/mman.h>
#include <unistd.h>

namespace {

enum Status {
    SUCCESS = 0,
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    STUB_LIBRARY = 34,
    INVALID_IMAGE = 200,
    NO_BINARY_FOR_GPU = 209,
    NOT_FOUND = 500,
    LAUNCH_FAILED = 719
};
enum Attribute {
    MULTIPROCESSORS = 16,
    INTEGRATED = 18,
    CACHE_BYTES = 38,
    MAJOR = 75,
    MINOR = 76,
    SHARED_MEMORY_OPTIN = 97
};

constexpr size_t MEMORY = size_t(4) << 30, PAGE = 4096;
// The limits of the oldest supported card.
constexpr unsigned DEFAULT_SHARED = 48 << 10;
// That of the oldest card, unless a test asks for more.
const char* const SHARED_KIB = std::getenv("SNARKJET_EMULATOR_SHARED_KIB");
const unsigned MOST_SHARED = (SHARED_KIB ? std::atoi(SHARED_KIB) : 64) << 10;
const char* const PROCESSORS = std::getenv("SNARKJET_EMULATOR_MULTIPROCESSORS");
// If set, the card says that it shares the host's memory.
const bool IS_INTEGRATED = std::getenv("SNARKJET_EMULATOR_INTEGRATED");
// What the card calls free, whatever can be allocated.
const char* const FREE_MIB = std::getenv("SNARKJET_EMULATOR_FREE_MIB");
// What unwritten memory holds.
constexpr int JUNK = 0xa5;

using Clock = std::chrono::steady_clock;

struct Kernel {
    emulator::Entry entry;
    unsigned shared_limit;
    bool is_transform;
};

struct Module {
    void* library;
    std::map<std::string, Kernel> kernels;
};

std::recursive_mutex turn;
std::map<void*, size_t> allocations;
std::set<void*> pinned;
size_t allocated;
void* last_stream;

size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

// With SNARKJET_EMULATOR_FAULT="KIND N", the Nth chance of a fault of that kind is taken: `memory`
// fails an allocation, `loss` fails a call and all later ones, and `flip` changes a bit of a
// result. After "memory N then loss", the next allocation finds the card lost.
bool strikes(const char* kind) {
    static const char* const fault = std::getenv("SNARKJET_EMULATOR_FAULT");
    static int chances;
    const std::lock_guard lock(turn);
    const size_t length = std::strlen(kind);
    if (!fault || std::strncmp(fault, kind, length) != 0) return false;
    if (++chances != std::atoi(fault + length)) return false;
    std::fprintf(stderr, "emulator: injected %s\n", fault);
    return true;
}

// Faults that last: with `stub` this is the toolkit's stub library, and with `refusal` a driver
// that is too old for every module.
bool suffers(const char* kind) {
    static const char* const fault = std::getenv("SNARKJET_EMULATOR_FAULT");
    return fault && std::strcmp(fault, kind) == 0;
}

bool lost;

Status health() {
    const std::lock_guard lock(turn);
    lost = lost || strikes("loss");
    return lost ? LAUNCH_FAILED : SUCCESS;
}

// Gives a fault its chance on the byte at `result`, if that is a byte of an allocation.
void expose(void* result) {
    const std::lock_guard lock(turn);
    auto within = allocations.upper_bound(result);
    if (within-- == allocations.begin()) return;
    if (result < static_cast<char*>(within->first) + within->second && strikes("flip"))
        *static_cast<char*>(result) ^= 2;
}

// With SNARKJET_EMULATOR_FAULT=stuck, every kernel gets a bit wrong: in its pinned output if it has
// one, and else, if it is a transform, in its data.
void miscompute(const Kernel& kernel, const unsigned char* parameters, size_t size) {
    if (!suffers("stuck")) return;
    for (size_t at = 0; at + sizeof(char*) <= size; at += sizeof(char*)) {
        char* address;
        std::memcpy(&address, parameters + at, sizeof address);
        if (pinned.count(address) || (at == 0 && kernel.is_transform)) *address ^= 2;
    }
}

// An allocation ends at a page that faults, which catches a kernel that runs past it.
Status allocate(void** address, size_t size) {
    const std::lock_guard lock(turn);
    size = round_up(size, 16);
    if (size > MEMORY - allocated) return OUT_OF_MEMORY;
    const size_t usable = round_up(size, PAGE);
    void* pages = mmap(nullptr, usable + PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages, usable, PROT_READ | PROT_WRITE) != 0)
        return OUT_OF_MEMORY;
    std::memset(pages, JUNK, usable);
    *address = static_cast<char*>(pages) + usable - size;
    allocations[*address] = size;
    allocated += size;
    return SUCCESS;
}

template <class T, class U>
Status give(T* out, U value) {
    *out = T(value);
    return SUCCESS;
}

}  // namespace

extern "C" {

// For tests: the stream of the latest launch.
void* emulator_last_stream() { return last_stream; }

// For tests: whether any device or pinned memory holds these bytes.
bool emulator_holds(const void* bytes, size_t size) {
    const std::lock_guard lock(turn);
    for (const auto& [start, length] : allocations)
        if (memmem(start, length, bytes, size)) return true;
    return false;
}

Status cuInit(unsigned) { return suffers("stub") ? STUB_LIBRARY : SUCCESS; }
Status cuDriverGetVersion(int* version) {
    return suffers("stub") ? STUB_LIBRARY : give(version, 13000);
}
Status cuGetErrorString(int, const char** text) { return give(text, "the emulator refused"); }
Status cuDeviceGetCount(int* count) { return give(count, 1); }
Status cuDeviceGet(int* device, int ordinal) { return give(device, ordinal); }
Status cuDeviceTotalMem_v2(size_t* bytes, int) { return give(bytes, MEMORY); }

Status cuDeviceGetName(char* name, int size, int) {
    std::snprintf(name, size_t(size), "Emulated card");
    return SUCCESS;
}

// No real card is sm_990, so emulated modules are never taken for real ones in a cache.
Status cuDeviceGetAttribute(int* value, int attribute, int) {
    switch (attribute) {
        case MULTIPROCESSORS:
            return give(value, PROCESSORS ? std::atoi(PROCESSORS) : 2);
        case INTEGRATED:
            return give(value, IS_INTEGRATED);
        case CACHE_BYTES:
            // So small that the tests' transforms outgrow it.
            return give(value, 64 << 10);
        case MAJOR:
            return give(value, 99);
        case MINOR:
            return give(value, 0);
        case SHARED_MEMORY_OPTIN:
            return give(value, MOST_SHARED);
        default:
            return INVALID_VALUE;
    }
}

Status cuDevicePrimaryCtxRetain(void** context, int) { return give(context, &turn); }
Status cuDevicePrimaryCtxRelease_v2(int) { return SUCCESS; }
Status cuCtxPushCurrent_v2(void*) { return SUCCESS; }
Status cuCtxPopCurrent_v2(void**) { return SUCCESS; }

Status cuMemGetInfo_v2(size_t* free, size_t* total) {
    const std::lock_guard lock(turn);
    *free = FREE_MIB ? size_t(std::atoi(FREE_MIB)) << 20 : MEMORY - allocated;
    return give(total, MEMORY);
}

Status cuMemAlloc_v2(void** address, size_t size) {
    static bool doomed;
    const std::lock_guard lock(turn);
    lost = lost || doomed;
    if (const auto status = health()) return status;
    if (!strikes("memory")) return allocate(address, size);
    doomed = std::strstr(std::getenv("SNARKJET_EMULATOR_FAULT"), "then loss");
    return OUT_OF_MEMORY;
}

Status cuMemFree_v2(char* address) {
    const std::lock_guard lock(turn);
    const auto found = allocations.extract(address);
    if (!found) return INVALID_VALUE;
    const size_t size = found.mapped(), usable = round_up(size, PAGE);
    munmap(address + size - usable, usable + PAGE);
    allocated -= size;
    return SUCCESS;
}

Status cuMemHostAlloc(void** address, size_t size, unsigned) {
    const std::lock_guard lock(turn);
    const auto status = cuMemAlloc_v2(address, size);
    if (!status) pinned.insert(*address);
    return status;
}

Status cuMemFreeHost(char* address) {
    const std::lock_guard lock(turn);
    pinned.erase(address);
    return cuMemFree_v2(address);
}

Status cuMemsetD8Async(void* at, unsigned char value, size_t size, void*) {
    if (const auto status = health()) return status;
    std::memset(at, value, size);
    return SUCCESS;
}

Status cuMemcpyDtoDAsync_v2(void* to, const void* from, size_t size, void*) {
    if (const auto status = health()) return status;
    std::memcpy(to, from, size);
    return SUCCESS;
}

Status cuMemcpyHtoDAsync_v2(void* to, const void* from, size_t size, void* stream) {
    return cuMemcpyDtoDAsync_v2(to, from, size, stream);
}

Status cuMemcpyDtoHAsync_v2(void* to, const void* from, size_t size, void* stream) {
    return cuMemcpyDtoDAsync_v2(to, from, size, stream);
}

Status cuStreamCreateWithPriority(void** stream, unsigned, int) { return give(stream, &turn); }
Status cuStreamGetPriority(void*, int* priority) { return give(priority, 0); }
Status cuStreamDestroy_v2(void*) { return SUCCESS; }
Status cuStreamSynchronize(void*) { return health(); }
Status cuStreamWaitEvent(void*, void*, unsigned) { return SUCCESS; }

Status cuEventCreate(Clock::time_point** event, unsigned) {
    return give(event, new Clock::time_point);
}
Status cuEventRecord(Clock::time_point* event, void*) { return give(event, Clock::now()); }
Status cuEventSynchronize(void*) { return health(); }
Status cuEventQuery(void*) { return health(); }

Status cuEventElapsedTime(float* elapsed, Clock::time_point* start, Clock::time_point* end) {
    return give(elapsed, std::chrono::duration<float, std::milli>(*end - *start).count());
}

Status cuEventDestroy_v2(Clock::time_point* event) {
    delete event;
    return SUCCESS;
}

// The file stays open, because the loader would take a reused path for the same library.
Status cuModuleLoadData(Module** module, const size_t* image) {
    if (suffers("refusal")) return NO_BINARY_FOR_GPU;
    const int file = memfd_create("kernels", MFD_CLOEXEC);
    if (write(file, image + 1, image[0]) != ssize_t(image[0])) return INVALID_IMAGE;
    void* library = dlopen(("/proc/self/fd/" + std::to_string(file)).c_str(), RTLD_NOW);
    if (!library) emulator::fail(dlerror());
    return give(module, new Module{library, {}});
}

Status cuModuleUnload(Module* module) {
    delete module;
    return SUCCESS;
}

Status cuModuleGetFunction(Kernel** kernel, Module* module, const char* name) {
    const std::lock_guard lock(turn);
    void* entry = dlsym(module->library, (std::string("enter_") + name).c_str());
    if (!entry) return NOT_FOUND;
    const Kernel found = {reinterpret_cast<emulator::Entry>(entry), DEFAULT_SHARED,
                          std::strstr(name, "_down") || std::strstr(name, "_up")};
    return give(kernel, &module->kernels.try_emplace(name, found).first->second);
}

// Only the architecture that a kernel was compiled for is ever asked.
Status cuFuncGetAttribute(int* value, int, Kernel*) { return give(value, 75); }

Status cuFuncSetAttribute(Kernel* kernel, int, unsigned bytes) {
    const std::lock_guard lock(turn);
    return bytes <= MOST_SHARED ? give(&kernel->shared_limit, bytes) : INVALID_VALUE;
}

Status cuLaunchKernel(Kernel* kernel, unsigned x, unsigned y, unsigned z, unsigned threads,
                      unsigned, unsigned, unsigned shared_bytes, void* stream, void**,
                      void** extra) {
    using namespace emulator;
    const std::lock_guard lock(turn);
    last_stream = stream;
    if (const auto status = health()) return status;
    if (threads == 0 || threads > 1024 || y > 65535 || z > 65535 ||
        shared_bytes > kernel->shared_limit)
        return INVALID_VALUE;
    const auto* parameters = static_cast<unsigned char*>(extra[1]);
    const size_t size = *static_cast<size_t*>(extra[3]);
    if (const auto status = allocate(reinterpret_cast<void**>(&dynamic_shared), shared_bytes))
        return status;
    grid_size = {x, y, z};
    block_size = {threads, 1, 1};
    bool fits = true;
    for (size_t block = size_t(x) * y * z; fits && block-- > 0;) {
        block_index = {unsigned(block % x), unsigned(block / x % y), unsigned(block / x / y)};
        fits = run_block(kernel->entry, parameters, size);
        std::memset(dynamic_shared, JUNK, shared_bytes);
    }
    // Most kernels write to their first parameter.
    if (fits && size >= sizeof(void*)) expose(*static_cast<void**>(extra[1]));
    if (fits) miscompute(*kernel, parameters, size);
    cuMemFree_v2(reinterpret_cast<char*>(dynamic_shared));
    return fits ? SUCCESS : INVALID_VALUE;
}
}
