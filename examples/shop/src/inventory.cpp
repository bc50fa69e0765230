#include "shop/inventory.h"

namespace shop {

void Inventory::record(const Event &event)
{
    if (const auto *delivered = std::get_if<Delivered>(&event))
        stock_.put(delivered->product, in_stock(delivered->product) + delivered->count);
    if (const auto *sold = std::get_if<Sold>(&event))
        stock_.put(sold->product, in_stock(sold->product) - sold->count);
    history_.push_back(event);
}

int Inventory::in_stock(const std::string &product) const
{
    return stock_.find(product).value_or(0);
}

} // namespace shop
