#include "shop/money.h"

#include <iomanip>
#include <sstream>

std::string shop::to_string(Money amount)
{
    std::ostringstream out;
    out << amount.cents / 100 << '.' << std::setw(2) << std::setfill('0') << amount.cents % 100;
    return out.str();
}
