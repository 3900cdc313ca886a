#include "report.hpp"

#include <fmt/format.h>

namespace d4r::cli {

void announce(const client::Host& host, const client::Game& game, const client::FeatureDesc& desc) {
    fmt::print(stderr, "{}: preset {}, backend {}, {} -> {}\n", host.device().name(),
               ngx::name(game.feature().preset()), ngx::name(game.feature().backend()), to_string(desc.render),
               to_string(desc.output));
}

}  // namespace d4r::cli
