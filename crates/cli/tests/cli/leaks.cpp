// Preloaded into a program, this looks for secrets in all memory that it frees or unmaps, and in
// its heap when it exits. It needs glibc, with one arena and no mappings of malloc's own.
//
// LEAKS_SECRETS names a file of 16-byte secrets. Each request for 64 random bytes gets the next 32
// bytes of the file LEAKS_BLINDERS, and zeros. The positions of those found go to stderr.
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

extern "C" void __libc_free(void*);

namespace {

constexpr size_t MOST_SECRETS = 4096, SLOTS = 1 << 20;

uint64_t secrets[MOST_SECRETS][2];
// One more than the position of a secret, at or after the slot that its first word gives.
uint16_t slots[SLOTS];
bool found[MOST_SECRETS];
size_t count;
int blinders = -1;
char* heap;

void search(const void* memory, size_t size) {
    for (size_t at = 0; at + 16 <= size; at += 4) {
        uint64_t words[2];
        std::memcpy(words, static_cast<const char*>(memory) + at, 16);
        for (size_t slot = words[0] % SLOTS; slots[slot]; slot = (slot + 1) % SLOTS)
            if (std::memcmp(secrets[slots[slot] - 1], words, 16) == 0)
                found[slots[slot] - 1] = true;
    }
}

__attribute__((constructor)) void start() {
    heap = static_cast<char*>(sbrk(0));
    blinders = open(std::getenv("LEAKS_BLINDERS"), O_RDONLY | O_CLOEXEC);
    const int file = open(std::getenv("LEAKS_SECRETS"), O_RDONLY | O_CLOEXEC);
    count = size_t(read(file, secrets, sizeof secrets)) / sizeof *secrets;
    for (size_t index = 0; index < count; index++) {
        size_t slot = secrets[index][0] % SLOTS;
        while (slots[slot]) slot = (slot + 1) % SLOTS;
        slots[slot] = uint16_t(index + 1);
    }
    unsetenv("LD_PRELOAD");
}

__attribute__((destructor)) void report() {
    search(heap, size_t(static_cast<char*>(sbrk(0)) - heap));
    std::fprintf(stderr, "leaked: [");
    for (size_t index = 0; index < count; index++)
        if (found[index]) std::fprintf(stderr, " %zu", index);
    std::fprintf(stderr, "]\n");
}

}  // namespace

extern "C" {

void free(void* block) noexcept {
    search(block, malloc_usable_size(block));
    __libc_free(block);
}

// It always moves the block, which is the worst that it may do.
void* realloc(void* block, size_t size) noexcept {
    void* const moved = malloc(size);
    const size_t held = malloc_usable_size(block);
    if (!moved) return nullptr;
    if (block) std::memcpy(moved, block, held < size ? held : size);
    free(block);
    return moved;
}

int munmap(void* start, size_t size) noexcept {
    if (size < 1 << 30 && mprotect(start, size, PROT_READ) == 0) search(start, size);
    return int(syscall(SYS_munmap, start, size));
}

ssize_t getrandom(void* bytes, size_t size, unsigned flags) {
    if (size != 64) return syscall(SYS_getrandom, bytes, size, flags);
    std::memset(bytes, 0, size);
    if (read(blinders, bytes, 32) != 32) std::abort();
    return ssize_t(size);
}
}
