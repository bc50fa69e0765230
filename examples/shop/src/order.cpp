#include "shop/order.h"

namespace shop {

Event place_order(const Catalog &catalog, const Inventory &inventory, const std::string &product, int count)
{
    const auto listed = catalog.find(product);
    if (!listed)
        return Refused{"we do not sell " + product};
    if (inventory.in_stock(product) < count)
        return Refused{"too little " + product + " is left"};
    return Sold{product, count, listed->price * count};
}

} // namespace shop
