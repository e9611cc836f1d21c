// NVRTC's interface over the `compile` script: a "cubin" is a shared library for this processor.
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

namespace {

constexpr int SUCCESS = 0, COMPILATION_FAILED = 6;

struct Program {
    std::string source, image, log;
};

std::string read(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace

extern "C" {

int nvrtcCreateProgram(Program** program, const char* source, const char*, int, void*, void*) {
    *program = new Program{source, {}, {}};
    return SUCCESS;
}

int nvrtcCompileProgram(Program* program, int, void*) {
    std::string folder = std::filesystem::temp_directory_path() / "snarkjet-XXXXXX";
    if (!mkdtemp(folder.data())) return COMPILATION_FAILED;
    std::ofstream(folder + "/source") << program->source;
    const auto command = "cd '" + folder + "' && '" EMULATOR_FOLDER "/compile' source image 2>log";
    const int status = std::system(command.c_str());
    // The driver is given no length, so the image starts with its own.
    const auto library = read(folder + "/image");
    const size_t size = library.size();
    program->image = std::string(reinterpret_cast<const char*>(&size), sizeof size) + library;
    program->log = read(folder + "/log");
    std::filesystem::remove_all(folder);
    return status == 0 ? SUCCESS : COMPILATION_FAILED;
}

int nvrtcGetCUBINSize(Program* program, size_t* size) {
    *size = program->image.size();
    return SUCCESS;
}

int nvrtcGetCUBIN(Program* program, char* image) {
    std::memcpy(image, program->image.data(), program->image.size());
    return SUCCESS;
}

int nvrtcGetProgramLogSize(Program* program, size_t* size) {
    *size = program->log.size() + 1;
    return SUCCESS;
}

int nvrtcGetProgramLog(Program* program, char* log) {
    std::memcpy(log, program->log.c_str(), program->log.size() + 1);
    return SUCCESS;
}

int nvrtcDestroyProgram(Program** program) {
    delete *program;
    return SUCCESS;
}
}
