#include "commands.h"

#include <iostream>

int main()
{
    Till till;
    for (const shop::Product &product : shop::cheapest_first(till.catalog))
        std::cout << product.name << ": " << shop::to_string(product.price) << '\n';
    for (std::string line; std::getline(std::cin, line);)
        std::cout << till.obey(line) << '\n';
}
