#include "tools/client/game.hpp"

namespace d4r::client {
namespace {

std::unique_ptr<Feature> create_feature(const Host& host, const FeatureDesc& desc) {
    check_sizes(desc.render, desc.output);
    std::unique_ptr<Feature> feature;
    host.device().run([&](void* commands) { feature = host.abi().create(commands, desc); });
    return feature;
}

}  // namespace

Game::Game(const Host& host, const FeatureDesc& desc)
    : device_(host.device()),
      feature_(create_feature(host, desc)),
      targets_(device_, desc.output, desc.auto_exposure ? Layout{.exposure = {}} : Layout{}) {}

void Game::evaluate(const Frame& frame) {
    feature_->bind(targets_.draw(frame));
    device_.run([&](void* commands) { feature_->evaluate(commands); });
}

}  // namespace d4r::client
