// The C++ library's containers, strings and streams, and virtual calls: random formulas are built,
// printed, evaluated and indexed.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <map>
#include <memory>
#include <random>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>

using Bindings = std::map<std::string, uint32_t>;

struct Formula {
    virtual ~Formula() = default;
    virtual uint32_t value(const Bindings &) const = 0;
    virtual void print(std::ostream &) const = 0;
};

struct Number : Formula {
    uint32_t number;
    explicit Number(uint32_t number) : number(number) {}
    uint32_t value(const Bindings &) const override { return number; }
    void print(std::ostream &out) const override { out << number; }
};

struct Variable : Formula {
    std::string name;
    explicit Variable(std::string name) : name(std::move(name)) {}
    uint32_t value(const Bindings &bindings) const override { return bindings.at(name); }
    void print(std::ostream &out) const override { out << name; }
};

template <class Operator, char SIGN> struct Operation : Formula {
    std::unique_ptr<Formula> left, right;
    uint32_t value(const Bindings &bindings) const override {
        return Operator()(left->value(bindings), right->value(bindings));
    }
    void print(std::ostream &out) const override {
        left->print(out << '(');
        right->print(out << ' ' << SIGN << ' ');
        out << ')';
    }
};

static std::mt19937 generator;
static const std::vector<std::string> NAMES = {"width", "height", "depth", "mass", "charge",
                                               "spin",  "rate",   "phase", "gain", "offset"};

static std::unique_ptr<Formula> grow(int depth);

template <class Operator, char SIGN> static std::unique_ptr<Formula> branch(int depth) {
    auto operation = std::make_unique<Operation<Operator, SIGN>>();
    operation->left = grow(depth - 1);
    operation->right = grow(depth - 1);
    return operation;
}

static std::unique_ptr<Formula> grow(int depth) {
    switch (generator() % (depth > 0 ? 8 : 2)) {
    case 0: return std::make_unique<Number>(generator() % 1000);
    case 1: return std::make_unique<Variable>(NAMES[generator() % NAMES.size()]);
    case 2: return branch<std::multiplies<uint32_t>, '*'>(depth);
    case 3: return branch<std::bit_xor<uint32_t>, '^'>(depth);
    case 4: return branch<std::minus<uint32_t>, '-'>(depth);
    default: return branch<std::plus<uint32_t>, '+'>(depth);
    }
}

int main(int argc, char **argv) {
    uint32_t checksum = 0;
    for (int round = std::max(1, 40 * (argc > 1 ? std::atoi(argv[1]) : 100) / 100); round--;) {
        Bindings bindings;
        for (const auto &name : NAMES)
            bindings[name] = generator();
        std::unordered_map<std::string, uint32_t> values;
        for (int count = 0; count < 2000; count++) {
            auto formula = grow(4);
            std::ostringstream text;
            formula->print(text);
            values[text.str()] += formula->value(bindings);
        }
        std::vector<std::pair<std::string, uint32_t>> index(values.begin(), values.end());
        std::sort(index.begin(), index.end());
        for (const auto &[text, value] : index)
            checksum = checksum * 31 + value + text.size();
    }
    std::cout << "checksum " << std::hex << checksum << '\n';
}
