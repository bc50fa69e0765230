#pragma once

#include "shop/order.h"

struct Till {
    shop::Catalog catalog = shop::opening_catalog();
    shop::Inventory inventory;

    std::string obey(const std::string &line);
};
