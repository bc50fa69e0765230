#include "shop/report.h"

#include <iomanip>
#include <sstream>

std::string shop::sales_report(const Inventory &inventory)
{
    Table<std::string, Sold> totals;
    for (const Event &event : inventory.history()) {
        if (const auto *sold = std::get_if<Sold>(&event)) {
            const Sold before = totals.find(sold->product).value_or(Sold{});
            totals.put(sold->product, {sold->product, before.count + sold->count, before.paid + sold->paid});
        }
    }
    std::ostringstream out;
    for (const Sold &total : totals.sorted_by(&Sold::paid))
        out << std::setw(10) << total.product << std::setw(10) << to_string(total.paid) << '\n';
    return out.str();
}
