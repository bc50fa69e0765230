#pragma once

#include "shop/money.h"

#include <variant>

namespace shop {

struct Delivered {
    std::string product;
    int count;
};

struct Sold {
    std::string product;
    int count;
    Money paid;
};

struct Refused {
    std::string reason;
};

using Event = std::variant<Delivered, Sold, Refused>;

std::string describe(const Event &event);

} // namespace shop
