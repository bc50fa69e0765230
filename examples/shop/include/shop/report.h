#pragma once

#include "shop/inventory.h"

namespace shop {

std::string sales_report(const Inventory &inventory);

} // namespace shop
