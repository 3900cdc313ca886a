#include "tools/client/host.hpp"

#include <algorithm>
#include <cctype>

namespace d4r::client {

bool device_matches(std::string_view wanted, size_t index, std::string_view name) {
    if (wanted.empty()) return true;
    // Longer numbers are models, as in "7900".
    if (wanted.size() <= 2 && wanted.find_first_not_of("0123456789") == std::string_view::npos) {
        return wanted == std::to_string(index);
    }
    const auto lower = [](unsigned char letter) { return std::tolower(letter); };
    return !std::ranges::search(name, wanted, {}, lower, lower).empty();
}

}  // namespace d4r::client
