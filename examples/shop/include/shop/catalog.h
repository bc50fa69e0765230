#pragma once

#include "shop/money.h"
#include "shop/table.h"

namespace shop {

struct Product {
    std::string name;
    Money price;
};

using Catalog = Table<std::string, Product>;

Catalog opening_catalog();
std::vector<Product> cheapest_first(const Catalog &catalog);

} // namespace shop
