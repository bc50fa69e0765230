#pragma once

#include "shop/events.h"
#include "shop/table.h"

namespace shop {

class Inventory {
  public:
    void record(const Event &event);
    int in_stock(const std::string &product) const;
    const std::vector<Event> &history() const { return history_; }

  private:
    Table<std::string, int> stock_;
    std::vector<Event> history_;
};

} // namespace shop
