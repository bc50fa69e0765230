#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <vector>

namespace shop {

template <class Key, class Row> class Table {
  public:
    void put(const Key &key, Row row) { rows_.insert_or_assign(key, std::move(row)); }

    std::optional<Row> find(const Key &key) const
    {
        const auto found = rows_.find(key);
        return found == rows_.end() ? std::nullopt : std::optional<Row>(found->second);
    }

    template <class Field> std::vector<Row> sorted_by(Field field) const
    {
        std::vector<Row> rows;
        for (const auto &entry : rows_)
            rows.push_back(entry.second);
        std::sort(rows.begin(), rows.end(), [&](const Row &a, const Row &b) {
            return std::invoke(field, a) < std::invoke(field, b);
        });
        return rows;
    }

  private:
    std::map<Key, Row> rows_;
};

} // namespace shop
