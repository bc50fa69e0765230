#pragma once

#include "shop/catalog.h"
#include "shop/inventory.h"

namespace shop {

Event place_order(const Catalog &catalog, const Inventory &inventory, const std::string &product, int count);

} // namespace shop
