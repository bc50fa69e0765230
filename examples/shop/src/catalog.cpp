#include "shop/catalog.h"

namespace shop {

Catalog opening_catalog()
{
    Catalog catalog;
    for (const Product &product : {Product{"tea", {350}}, Product{"coffee", {720}}, Product{"cocoa", {495}}})
        catalog.put(product.name, product);
    return catalog;
}

std::vector<Product> cheapest_first(const Catalog &catalog)
{
    return catalog.sorted_by(&Product::price);
}

} // namespace shop
