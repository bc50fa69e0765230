#include "shop/events.h"

namespace {

template <class... Cases> struct Match : Cases... {
    using Cases::operator()...;
};
template <class... Cases> Match(Cases...) -> Match<Cases...>;

} // namespace

std::string shop::describe(const Event &event)
{
    return std::visit(
        Match{[](const Delivered &e) { return "received " + std::to_string(e.count) + " " + e.product; },
              [](const Sold &e) { return "sold " + e.product + " for " + to_string(e.paid); },
              [](const Refused &e) { return "refused: " + e.reason; }},
        event);
}
