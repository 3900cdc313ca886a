// Calls NGX from a DLL that has the export of every Streamline plugin.
#include <string_view>

#include "ngx/d3d.hpp"

namespace {

using namespace d4r::ngx;

/// Gives no Result, so that the call is not its last act and returns here.
bool evaluate(D3D12::EvaluateFeature* core, D3D12::Commands* list, const Handle* feature,
              const Parameters* parameters) {
    return core(list, feature, parameters, nullptr) == Result::success;
}

}  // namespace

extern "C" __declspec(dllexport) void* slGetPluginFunction(const char* name) {
    return std::string_view(name) == "evaluate" ? reinterpret_cast<void*>(evaluate) : nullptr;
}
