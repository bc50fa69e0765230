#include "commands.h"

#include "shop/report.h"

#include <sstream>

std::string Till::obey(const std::string &line)
{
    std::string verb, product;
    int count = 0;
    std::istringstream(line) >> verb >> count >> product;
    if (verb == "report")
        return shop::sales_report(inventory);
    if (count <= 0 || (verb != "stock" && verb != "sell"))
        return "say: stock COUNT PRODUCT, sell COUNT PRODUCT, or report";
    const shop::Event event = verb == "stock" ? shop::Delivered{product, count}
                                              : shop::place_order(catalog, inventory, product, count);
    inventory.record(event);
    return shop::describe(event);
}
