#pragma once

#include <cstdint>
#include <string>

namespace shop {

struct Money {
    std::int64_t cents = 0;

    friend Money operator+(Money a, Money b) { return {a.cents + b.cents}; }
    friend Money operator*(Money price, int count) { return {price.cents * count}; }
    friend bool operator<(Money a, Money b) { return a.cents < b.cents; }
};

std::string to_string(Money amount);

} // namespace shop
