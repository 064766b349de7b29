// hipRTC, compiling CUDA: it gets our device headers in place of its own, and NVRTC's options in its terms.
#pragma once

#include "module_text.h"
#include "notes.h"
#include "runtime.h"

#include <hip/hiprtc.h>
#include <hipify/run_time_headers.h>

#include <string>
#include <vector>

namespace hipify {
namespace rtc {

// Adds what `option` means to hipRTC. An option that is neither known nor a hint is left for hipRTC to refuse.
inline void add(std::vector<std::string>& flags, std::string option) {
  option.erase(0, option.compare(0, 2, "--") == 0);
  const size_t equals = option.find('=');
  const std::string name = option.substr(0, equals), value = equals == option.npos ? "" : option.substr(equals + 1);
  const auto is = [&](std::initializer_list<const char*> names) {
    for (const char* known : names)
      if (name == known) return true;
    return false;
  };
  if (is({"-arch", "-gpu-architecture"})) {
    flags.push_back("-U__CUDA_ARCH__");
    flags.push_back("-D__CUDA_ARCH__=" + std::to_string(atoi(value.c_str() + value.find('_') + 1) * 10));
  } else if (is({"-use_fast_math"})) {
    flags.insert(flags.end(), {"-D__HIPIFY_FAST_MATH__", "-fgpu-flush-denormals-to-zero"});
  } else if (is({"-ftz"})) {
    flags.push_back(value == "true" ? "-fgpu-flush-denormals-to-zero" : "-fno-gpu-flush-denormals-to-zero");
  } else if (is({"-fmad"})) {
    flags.push_back(value == "true" ? "-ffp-contract=fast" : "-ffp-contract=off");
  } else if (is({"-define-macro", "-undefine-macro", "-include-path"})) {
    flags.push_back(std::string("-") + char(toupper(name[1])) + value);
  } else if (!is({"-G", "-device-debug", "-dopt", "-extra-device-vectorization", "-generate-line-info", "-lineinfo",
                  "-maxrregcount", "-prec-div", "-prec-sqrt", "-restrict"})) {
    flags.push_back(option);
  }
}

inline std::vector<unsigned char> code(hiprtcProgram program) {
  size_t size = 0;
  std::vector<unsigned char> code(hiprtcGetCodeSize(program, &size) ? 0 : size);
  if (hiprtcGetCode(program, (char*)code.data())) code.clear();
  return code;
}

} // namespace rtc
} // namespace hipify

inline hiprtcResult hipifyRtcVersion(int* major, int* minor) {
  if (!major || !minor) return HIPRTC_ERROR_INVALID_INPUT;
  *major = __HIPIFY_CUDA_MAJOR__, *minor = __HIPIFY_CUDA_MINOR__;
  return HIPRTC_SUCCESS;
}

inline hiprtcResult hipifyRtcCreateProgram(hiprtcProgram* program, const char* source, const char* name, int count,
                                           const char* const* headers, const char* const* header_names) {
  if (!source || count < 0 || (count > 0 && !(headers && header_names))) return HIPRTC_ERROR_INVALID_INPUT;
  std::vector<const char*> texts(headers, headers + count), names(header_names, header_names + count);
  for (const auto& ours : __hipify_run_time_headers) {
    bool is_replaced = false;
    for (int own = 0; own < count; own++) is_replaced |= !strcmp(header_names[own], ours[0]);
    if (!is_replaced) names.push_back(ours[0]), texts.push_back(ours[1]);
  }
  const std::string text = std::string("#include <hipify/prelude.h>\n#line 1\n") + source;
  return hiprtcCreateProgram(program, text.c_str(), name, (int)names.size(), texts.data(), names.data());
}

inline hiprtcResult hipifyRtcCompileProgram(hiprtcProgram program, int count, const char* const* options) {
  std::vector<std::string> flags = {"--hiprtc-no-builtin-header",
                                    "-nogpuinc",
                                    "-std=c++17",
                                    "-fno-strict-aliasing",
                                    "-D__CUDACC__",
                                    "-D__CUDACC_RTC__",
                                    "-D__CUDA_ARCH__=" + std::to_string(__HIPIFY_CAPABILITY__ * 10)};
  for (int at = 0; at < count; at++) hipify::rtc::add(flags, options[at]);
  std::vector<const char*> pointers;
  for (const std::string& flag : flags) pointers.push_back(flag.c_str());
  return hiprtcCompileProgram(program, (int)pointers.size(), pointers.data());
}

// PTX is text, and programs treat it so. hipRTC's code is not.
inline hiprtcResult hipifyRtcGetTextSize(hiprtcProgram program, size_t* size) {
  __HIPIFY_TRY(hiprtcGetCodeSize(program, size));
  *size = __hipify_module_text_size(*size);
  return HIPRTC_SUCCESS;
}

inline hiprtcResult hipifyRtcGetText(hiprtcProgram program, char* text) {
  const std::vector<unsigned char> code = hipify::rtc::code(program);
  if (!text || code.empty()) return HIPRTC_ERROR_INVALID_INPUT;
  __hipify_encode_module(code.data(), code.size(), text);
  return HIPRTC_SUCCESS;
}

#define hiprtcCompileProgram hipifyRtcCompileProgram
#define hiprtcCreateProgram hipifyRtcCreateProgram
#define hiprtcVersion hipifyRtcVersion

#if defined(HIPIFY_CUDA_NAMES)
#include <hipify/names/nvrtc.h>
#endif
